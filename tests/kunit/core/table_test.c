// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The QP state machine, rates, sizes and names. */

#include <rdma/ib_user_ioctl_verbs.h>

#include "fixture.h"

#define ALTERNATE (IB_QP_ALT_PATH | IB_QP_PATH_MIG_STATE)

/* Spelt out for each type, where the core derives them. */
static const struct {
	enum ib_qp_type type;
	enum ib_qp_state from;
	enum ib_qp_state to;
	int required;
	int optional;
} modifications[] = {
	{ IB_QPT_RC, IB_QPS_RESET, IB_QPS_INIT,
	  IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS },
	{ IB_QPT_UD, IB_QPS_RESET, IB_QPS_INIT, IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_QKEY },
	{ IB_QPT_GSI, IB_QPS_RESET, IB_QPS_INIT, IB_QP_PKEY_INDEX | IB_QP_QKEY },
	{ IB_QPT_RC, IB_QPS_INIT, IB_QPS_RTR,
	  IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN | IB_QP_MAX_DEST_RD_ATOMIC |
	  IB_QP_MIN_RNR_TIMER, IB_QP_ALT_PATH | IB_QP_ACCESS_FLAGS | IB_QP_PKEY_INDEX },
	{ IB_QPT_UC, IB_QPS_INIT, IB_QPS_RTR,
	  IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN,
	  IB_QP_ALT_PATH | IB_QP_ACCESS_FLAGS | IB_QP_PKEY_INDEX },
	{ IB_QPT_UD, IB_QPS_INIT, IB_QPS_RTR, 0, IB_QP_PKEY_INDEX | IB_QP_QKEY },
	{ IB_QPT_RC, IB_QPS_RTR, IB_QPS_RTS,
	  IB_QP_SQ_PSN | IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_MAX_QP_RD_ATOMIC,
	  IB_QP_CUR_STATE | IB_QP_ACCESS_FLAGS | IB_QP_MIN_RNR_TIMER | ALTERNATE },
	{ IB_QPT_XRC_TGT, IB_QPS_RTR, IB_QPS_RTS, IB_QP_SQ_PSN | IB_QP_TIMEOUT,
	  IB_QP_CUR_STATE | IB_QP_ACCESS_FLAGS | IB_QP_MIN_RNR_TIMER | ALTERNATE },
	{ IB_QPT_UD, IB_QPS_RTR, IB_QPS_RTS, IB_QP_SQ_PSN, IB_QP_CUR_STATE | IB_QP_QKEY },
	{ IB_QPT_RC, IB_QPS_RTS, IB_QPS_SQD, 0, IB_QP_EN_SQD_ASYNC_NOTIFY },
	{ IB_QPT_UC, IB_QPS_SQD, IB_QPS_SQD, 0,
	  IB_QP_AV | IB_QP_ACCESS_FLAGS | IB_QP_PKEY_INDEX | ALTERNATE },
	{ IB_QPT_UC, IB_QPS_SQE, IB_QPS_RTS, 0, IB_QP_CUR_STATE | IB_QP_ACCESS_FLAGS },
	{ IB_QPT_RC, IB_QPS_RTS, IB_QPS_ERR },
};

static void each_attribute_is_required_optional_or_forbidden(struct kunit *test)
{
	int i, bit;

	for (i = 0; i < ARRAY_SIZE(modifications); i++) {
		typeof(modifications[0]) *m = &modifications[i];

		for (bit = IB_QP_STATE; bit <= IB_QP_DEST_QPN << 1; bit <<= 1) {
			bool ok = ib_modify_qp_is_ok(m->from, m->to, m->type, m->required ^ bit);

			KUNIT_EXPECT_EQ_MSG(test, ok, !!(bit & (m->optional | IB_QP_STATE)),
					    "row %d, attribute %#x", i, bit);
		}
	}
}

static void only_these_transitions_exist(struct kunit *test)
{
	/* Rows and columns: RESET, INIT, RTR, RTS, SQD, SQE, ERR, and one out of range. */
	static const char *const exists[] = {
		"yy------", "yyy---y-", "y--y--y-", "y--yy-y-", "y--yy-y-", "y--y--y-", "y-----y-",
		"--------",
	};
	int from, to;

	/* A raw IPv6 QP has no attributes to get in the way. */
	for (from = 0; from < ARRAY_SIZE(exists); from++)
		for (to = 0; to < ARRAY_SIZE(exists); to++)
			KUNIT_EXPECT_EQ_MSG(test,
					    !!ib_modify_qp_is_ok(from, to, IB_QPT_RAW_IPV6, 0),
					    exists[from][to] == 'y', "%d to %d", from, to);
	KUNIT_EXPECT_FALSE(test, ib_modify_qp_is_ok(IB_QPS_RTS, IB_QPS_ERR, IB_QPT_MAX, 0));
}

static void rates_convert(struct kunit *test)
{
	static const struct {
		enum ib_rate rate;
		int mult;
		int mbps;
	} rates[] = {
		{ IB_RATE_2_5_GBPS, 1, 2500 }, { IB_RATE_5_GBPS, 2, 5000 },
		{ IB_RATE_10_GBPS, 4, 10000 }, { IB_RATE_20_GBPS, 8, 20000 },
		{ IB_RATE_30_GBPS, 12, 30000 }, { IB_RATE_40_GBPS, 16, 40000 },
		{ IB_RATE_60_GBPS, 24, 60000 }, { IB_RATE_80_GBPS, 32, 80000 },
		{ IB_RATE_120_GBPS, 48, 120000 }, { IB_RATE_14_GBPS, -1, 14062 },
		{ IB_RATE_56_GBPS, -1, 56250 }, { IB_RATE_112_GBPS, -1, 112500 },
		{ IB_RATE_168_GBPS, -1, 168750 }, { IB_RATE_25_GBPS, -1, 25781 },
		{ IB_RATE_100_GBPS, -1, 103125 }, { IB_RATE_200_GBPS, -1, 206250 },
		{ IB_RATE_300_GBPS, -1, 309375 }, { IB_RATE_PORT_CURRENT, -1, -1 }, { 19, -1, -1 },
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(rates); i++) {
		KUNIT_EXPECT_EQ(test, ib_rate_to_mult(rates[i].rate), rates[i].mult);
		KUNIT_EXPECT_EQ(test, ib_rate_to_mbps(rates[i].rate), rates[i].mbps);
		KUNIT_EXPECT_EQ(test, mult_to_ib_rate(rates[i].mult),
				rates[i].mult < 0 ? IB_RATE_PORT_CURRENT : rates[i].rate);
	}
	KUNIT_EXPECT_EQ(test, mult_to_ib_rate(3), IB_RATE_PORT_CURRENT);
}

static void sizes_convert(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, ib_mtu_enum_to_int(IB_MTU_256), 256);
	KUNIT_EXPECT_EQ(test, ib_mtu_enum_to_int(IB_MTU_4096), 4096);
	KUNIT_EXPECT_EQ(test, ib_mtu_enum_to_int(IB_MTU_4096 + 1), -1);
	KUNIT_EXPECT_EQ(test, ib_mtu_int_to_enum(0), IB_MTU_256);
	KUNIT_EXPECT_EQ(test, ib_mtu_int_to_enum(2047), IB_MTU_1024);
	KUNIT_EXPECT_EQ(test, ib_mtu_int_to_enum(2048), IB_MTU_2048);
	KUNIT_EXPECT_EQ(test, ib_width_enum_to_int(IB_WIDTH_12X), 12);
	KUNIT_EXPECT_EQ(test, ib_width_enum_to_int(3), -1);
	KUNIT_EXPECT_EQ(test, ib_inc_rkey(0x1234ff), 0x123400);
}

static void every_value_has_a_name(struct kunit *test)
{
	int i;

	for (i = -1; i <= IB_WC_GENERAL_ERR + 1; i++)
		KUNIT_EXPECT_EQ(test, !strcmp(ib_wc_status_msg(i), "unknown status"),
				i < 0 || i > IB_WC_GENERAL_ERR);
	for (i = -1; i <= IB_EVENT_GID_CHANGE + 1; i++)
		KUNIT_EXPECT_EQ(test, !strcmp(ib_event_msg(i), "unknown event"),
				i < 0 || i > IB_EVENT_GID_CHANGE);
}

#define AS_IN_UAPI(name) static_assert((int)IB_##name == (int)IB_UVERBS_##name)

AS_IN_UAPI(WR_ATOMIC_FETCH_AND_ADD);
AS_IN_UAPI(WR_LOCAL_INV);
AS_IN_UAPI(WR_BIND_MW);
AS_IN_UAPI(WR_SEND_WITH_INV);
AS_IN_UAPI(WR_RDMA_READ_WITH_INV);
AS_IN_UAPI(WR_MASKED_ATOMIC_FETCH_AND_ADD);
AS_IN_UAPI(WR_ATOMIC_WRITE);
AS_IN_UAPI(WC_BIND_MW);
AS_IN_UAPI(WC_LOCAL_INV);
AS_IN_UAPI(WC_ATOMIC_WRITE);
AS_IN_UAPI(QPT_RC);
AS_IN_UAPI(QPT_RAW_PACKET);
AS_IN_UAPI(QPT_XRC_TGT);
AS_IN_UAPI(ACCESS_MW_BIND);
AS_IN_UAPI(DEVICE_MEM_WINDOW_TYPE_2B);

static struct kunit_case cases[] = {
	KUNIT_CASE(each_attribute_is_required_optional_or_forbidden),
	KUNIT_CASE(only_these_transitions_exist),
	KUNIT_CASE(rates_convert),
	KUNIT_CASE(sizes_convert),
	KUNIT_CASE(every_value_has_a_name),
	{}
};

static struct kunit_suite suite = { .name = "keel-tables", .test_cases = cases };

kunit_test_suite(suite);
