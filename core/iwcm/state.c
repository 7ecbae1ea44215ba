// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The states of an iWARP connection id. */

#include "iwcm.h"

static const u8 next_state[IWCM_STATES][IWCM_INPUTS] = {
	[IWCM_IDLE] = {
		[IWCM_LISTEN]			= IWCM_LISTENING,
		[IWCM_CONNECT]			= IWCM_CONNECTING,
		[IWCM_DISCONNECT]		= IWCM_IDLE,
	},
	[IWCM_LISTENING] = {
		[IWCM_CALL_FAILED]		= IWCM_IDLE,
		[IWCM_GOT_REQUEST]		= IWCM_LISTENING,
	},
	[IWCM_REQUESTED] = {
		[IWCM_ACCEPT]			= IWCM_ACCEPTING,
		[IWCM_REJECT]			= IWCM_CLOSED,
		[IWCM_DISCONNECT]		= IWCM_REQUESTED,
	},
	/* An aborted attempt stays put until the driver reports how it ended. */
	[IWCM_CONNECTING] = {
		[IWCM_DISCONNECT]		= IWCM_CONNECTING,
		[IWCM_CALL_FAILED]		= IWCM_IDLE,
		[IWCM_GOT_REPLY]		= IWCM_ESTABLISHED,
		[IWCM_GOT_BAD_REPLY]		= IWCM_CLOSED,
	},
	[IWCM_ACCEPTING] = {
		[IWCM_DISCONNECT]		= IWCM_ACCEPTING,
		[IWCM_CALL_FAILED]		= IWCM_CLOSED,
		[IWCM_GOT_ESTABLISHED]		= IWCM_ESTABLISHED,
		[IWCM_GOT_BAD_ESTABLISHED]	= IWCM_CLOSED,
		/* Firmware may lose the peer before it has confirmed. */
		[IWCM_GOT_CLOSE]		= IWCM_CLOSED,
	},
	[IWCM_ESTABLISHED] = {
		[IWCM_DISCONNECT]		= IWCM_CLOSING,
		[IWCM_GOT_DISCONNECT]		= IWCM_CLOSING,
		[IWCM_GOT_CLOSE]		= IWCM_CLOSED,
	},
	[IWCM_CLOSING] = {
		[IWCM_DISCONNECT]		= IWCM_CLOSING,
		[IWCM_GOT_DISCONNECT]		= IWCM_CLOSING,
		[IWCM_GOT_CLOSE]		= IWCM_CLOSED,
	},
	[IWCM_CLOSED] = {
		[IWCM_DISCONNECT]		= IWCM_CLOSED,
	},
};

/* Returns false, and changes nothing, if the state rules @input out. */
bool iwcm_step(struct iwcm_id *id, enum iwcm_input input)
{
	enum iwcm_state next = next_state[id->state][input];

	lockdep_assert_held(&id->state_lock);
	if (next == IWCM_INVALID)
		return false;
	id->state = next;
	return true;
}

/* iwcm_step() for calls. Returns the state that was left, or IWCM_INVALID. */
enum iwcm_state iwcm_advance(struct iwcm_id *id, enum iwcm_input input)
{
	enum iwcm_state left;

	lockdep_assert_held(&id->call_lock);
	spin_lock_irq(&id->state_lock);
	left = id->state;
	if (!iwcm_step(id, input))
		left = IWCM_INVALID;
	spin_unlock_irq(&id->state_lock);
	return left;
}
