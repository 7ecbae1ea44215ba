// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Usage: ucm-commands CASE ADDRESS DEVICE
 *
 * What rdma_ucm accepts, refuses and cleans up. DEVICE serves the local
 * ADDRESS, and may be deleted.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <rdma/rdma_cma.h>
#include <rdma/rdma_cma_abi.h>

#include "lib/cases.h"
#include "lib/connect.h"
#include "lib/raw-verbs.h"

#define NOBODY 65534

static const char *address, *device;

static int ucm_open(void)
{
	int fd = open("/dev/infiniband/rdma_cm", O_RDWR | O_NONBLOCK | O_CLOEXEC);

	CHECK(fd >= 0);
	return fd;
}

/* Every request of the library starts with this header. Gives 0 or an errno. */
static int ucm_send(int fd, uint32_t code, void *request, size_t size, uint16_t room)
{
	struct ucma_abi_cmd_hdr hdr = { code, size - sizeof(hdr), room };

	memcpy(request, &hdr, sizeof(hdr));
	return write_errno(fd, request, size);
}

static int create_id(int fd, uint32_t *id)
{
	struct ucma_abi_create_id request = {
		.uid = 1,
		.response = (uintptr_t)id,
		.ps = RDMA_PS_TCP,
	};

	return ucm_send(fd, UCMA_CMD_CREATE_ID, &request, sizeof(request), sizeof(*id));
}

static int destroy_id(int fd, uint32_t id, uint32_t *events)
{
	struct ucma_abi_destroy_id request = { .response = (uintptr_t)events, .id = id };

	return ucm_send(fd, UCMA_CMD_DESTROY_ID, &request, sizeof(request), sizeof(*events));
}

static int resolve(int fd, uint32_t id)
{
	struct sockaddr_storage peer = parse_address(address, 1);
	struct ucma_abi_resolve_ip request = { .id = id, .timeout_ms = PATIENCE * 1000 };

	memcpy(&request.dst_addr, &peer, sizeof(request.dst_addr));
	return ucm_send(fd, UCMA_CMD_RESOLVE_IP, &request, sizeof(request), 0);
}

static int get_event(int fd, struct ucma_abi_event_resp *event, uint16_t room)
{
	struct ucma_abi_get_event request = { .response = (uintptr_t)event };

	return ucm_send(fd, UCMA_CMD_GET_EVENT, &request, sizeof(request), room);
}

static int migrate(int to, int from, uint32_t id, uint32_t *events)
{
	struct ucma_abi_migrate_id request = {
		.response = (uintptr_t)events,
		.id = id,
		.fd = from,
	};

	return ucm_send(to, UCMA_CMD_MIGRATE_ID, &request, sizeof(request), sizeof(*events));
}

/* Its event is left unread. */
static uint32_t resolved_id(int fd)
{
	uint32_t id;

	CHECK_EQ(create_id(fd, &id), 0);
	CHECK_EQ(resolve(fd, id), 0);
	CHECK(readable(fd, PATIENCE * 1000));
	return id;
}

static void framing_errors(void)
{
	uint32_t id;
	struct ucma_abi_create_id request = { .response = (uintptr_t)&id, .ps = RDMA_PS_TCP };
	int fd = ucm_open();

	CHECK_EQ(ucm_send(fd, UCMA_CMD_CREATE_ID, &request, sizeof(request), 4), 0);
	CHECK_EQ(write_errno(fd, &request, sizeof(request) - 1), EINVAL);
	CHECK_EQ(write_errno(fd, &request, 4), EINVAL);
	CHECK_EQ(write_errno(fd, BAD_ADDRESS, sizeof(request)), EFAULT);
	CHECK_EQ(ucm_send(fd, UCMA_CMD_CREATE_ID, &request, sizeof(request) - 8, 4), EINVAL);
	CHECK_EQ(ucm_send(fd, UCMA_CMD_CREATE_ID, &request, sizeof(request), 3), ENOSPC);
	CHECK_EQ(ucm_send(fd, UCMA_CMD_GET_OPTION, &request, sizeof(request), 4), EOPNOTSUPP);
	CHECK_EQ(ucm_send(fd, UINT32_MAX, &request, sizeof(request), 4), EOPNOTSUPP);
	request.ps = 0x7777;
	CHECK_EQ(ucm_send(fd, UCMA_CMD_CREATE_ID, &request, sizeof(request), 4), EINVAL);
}

static void ids_belong_to_one_file_and_its_credentials(void)
{
	int mine = ucm_open(), other = ucm_open();
	uint32_t id, events;

	CHECK_EQ(create_id(other, &id), 0);
	CHECK_EQ(resolve(mine, id), ENOENT);
	CHECK_EQ(destroy_id(mine, id, &events), ENOENT);
	CHECK_EQ(migrate(mine, mine, id, &events), ENOENT);
	CHECK_EQ(migrate(mine, STDOUT_FILENO, id, &events), EINVAL);

	CHECK_EQ(setuid(NOBODY), 0);
	CHECK_EQ(destroy_id(other, id, &events), EACCES);
	CHECK_EQ(migrate(ucm_open(), other, id, &events), EACCES);
}

static void a_lost_response_changes_nothing(void)
{
	struct ucma_abi_event_resp event;
	size_t old_size = offsetof(typeof(event), param) + sizeof(event.param);
	int fd = ucm_open();
	uint32_t id = resolved_id(fd), next, events;

	CHECK_EQ(create_id(fd, BAD_ADDRESS), EFAULT);
	CHECK_EQ(create_id(fd, &next), 0);
	CHECK_EQ(next, id + 1);
	CHECK_EQ(destroy_id(fd, id, BAD_ADDRESS), EFAULT);
	CHECK_EQ(get_event(fd, BAD_ADDRESS, sizeof(event)), EFAULT);
	CHECK_EQ(get_event(fd, &event, old_size - 8), ENOSPC);

	event.ece.vendor_id = 7;
	CHECK_EQ(get_event(fd, &event, old_size), 0);
	CHECK_EQ(event.event, RDMA_CM_EVENT_ADDR_RESOLVED);
	CHECK_EQ(event.ece.vendor_id, 7);
	CHECK_EQ(destroy_id(fd, id, &events), 0);
	CHECK_EQ(events, 1);
}

static void destroy_drops_unread_events(void)
{
	struct ucma_abi_event_resp event;
	int fd = ucm_open();
	uint32_t events;

	CHECK_EQ(destroy_id(fd, resolved_id(fd), &events), 0);
	CHECK_EQ(events, 0);
	CHECK(!readable(fd, 0));
	CHECK_EQ(get_event(fd, &event, sizeof(event)), EAGAIN);
}

static void migration_takes_unread_events_along(void)
{
	int from = ucm_open(), to = ucm_open();
	uint32_t id = resolved_id(from), events;
	struct ucma_abi_event_resp event;

	CHECK_EQ(migrate(to, from, id, &events), 0);
	CHECK_EQ(events, 0);
	CHECK_EQ(get_event(from, &event, sizeof(event)), EAGAIN);
	CHECK_EQ(destroy_id(from, id, &events), ENOENT);
	close(from);

	CHECK_EQ(get_event(to, &event, sizeof(event)), 0);
	CHECK_EQ(event.id, id);
	CHECK_EQ(migrate(to, to, id, &events), 0);
	CHECK_EQ(events, 1);
}

static void listen_site(struct site *site, int backlog)
{
	host_open(&site->client, address, 0);
	host_open(&site->server, address, 0);
	CHECK_EQ(rdma_listen(site->server.bound, backlog), 0);
}

static void start_connecting(struct site *site, struct end *ends, size_t count)
{
	for (size_t i = 0; i < count; i++)
		end_resolve(&ends[i], &site->client, rdma_get_local_addr(site->server.bound));
	for (size_t i = 0; i < count; i++)
		end_connect(&ends[i], NULL, 0);
}

static void expect_refusal(struct host *client)
{
	struct cm_event event = next_cm_event(client);

	CHECK_EQ(event.type, RDMA_CM_EVENT_REJECTED);
}

static void requests_past_the_backlog_wait_for_the_reader(void)
{
	struct end clients[32] = {}, servers[ARRAY_SIZE(clients)] = {};
	struct site site = {};

	listen_site(&site, 2);
	start_connecting(&site, clients, ARRAY_SIZE(clients));
	CHECK(!readable(site.client.events->fd, 500));

	for (size_t i = 0; i < ARRAY_SIZE(servers); i++)
		end_take_request(&servers[i], &site.server);
	for (size_t i = 0; i < ARRAY_SIZE(servers); i++) {
		end_accept(&servers[i], NULL, 0);
		expect_cm_event(&site.client, RDMA_CM_EVENT_ESTABLISHED);
	}
}

static void unread_requests_end_with_their_listener(void)
{
	struct end clients[2] = {}, claimed = {};
	struct site site = {};

	listen_site(&site, 0);
	start_connecting(&site, clients, 2);
	end_take_request(&claimed, &site.server);
	CHECK(readable(site.server.events->fd, PATIENCE * 1000));
	CHECK_EQ(rdma_destroy_id(site.server.bound), 0);

	CHECK(!readable(site.server.events->fd, 0));
	expect_refusal(&site.client);
	end_accept(&claimed, NULL, 0);
	expect_cm_event(&site.client, RDMA_CM_EVENT_ESTABLISHED);
}

static void a_listener_migrates_with_its_requests(void)
{
	struct rdma_event_channel *old;
	struct pair pair = {};
	struct site site = {};

	listen_site(&site, 0);
	start_connecting(&site, &pair.client, 1);
	old = site.server.events;
	CHECK(readable(old->fd, PATIENCE * 1000));
	site.server.events = rdma_create_event_channel();
	CHECK_EQ(rdma_migrate_id(site.server.bound, site.server.events), 0);
	rdma_destroy_event_channel(old);

	end_take_request(&pair.server, &site.server);
	end_accept(&pair.server, NULL, 0);
	expect_cm_event(&site.server, RDMA_CM_EVENT_ESTABLISHED);
}

/* Runs in a child, on files of its own. */
static int connect_by_number(uint32_t qp_num)
{
	struct ucma_abi_connect request = { .conn_param = { .qp_num = qp_num, .valid = 1 } };
	struct ucma_abi_resolve_route route = { .timeout_ms = PATIENCE * 1000 };
	struct ucma_abi_event_resp event;
	int fd = ucm_open();

	request.id = resolved_id(fd);
	route.id = request.id;
	CHECK_EQ(get_event(fd, &event, sizeof(event)), 0);
	CHECK_EQ(ucm_send(fd, UCMA_CMD_RESOLVE_ROUTE, &route, sizeof(route), 0), 0);
	CHECK(readable(fd, PATIENCE * 1000));
	return ucm_send(fd, UCMA_CMD_CONNECT, &request, sizeof(request), 0);
}

static void another_process_cannot_connect_our_qp(void)
{
	struct site site = {};
	struct end end = {};
	int status;

	listen_site(&site, 0);
	end_resolve(&end, &site.client, rdma_get_local_addr(site.server.bound));
	if (!fork())
		_exit(connect_by_number(end.qp->qp_num));
	wait(&status);
	CHECK_EQ(WEXITSTATUS(status), EINVAL);
	CHECK_EQ(connect_by_number(end.qp->qp_num), 0);
}

static void await_removal(struct host *host, int ids)
{
	while (ids) {
		struct cm_event event = next_cm_event(host);

		/* An unread request has lost its device, so the library must drop it. */
		CHECK(event.type != RDMA_CM_EVENT_CONNECT_REQUEST);
		ids -= event.type == RDMA_CM_EVENT_DEVICE_REMOVAL;
	}
}

static void removal_flushes_and_waits_for_nobody(void)
{
	struct ibv_sge piece = {};
	struct ibv_recv_wr receive = { .wr_id = 9, .sg_list = &piece, .num_sge = 1 }, *bad;
	struct end unread = {};
	struct pair pair = {};
	struct site site = {};
	char command[128];
	struct ibv_wc wc;

	listen_site(&site, 0);
	pair_connect(&pair, &site);
	CHECK_EQ(ibv_post_recv(pair.client.qp, &receive, &bad), 0);
	start_connecting(&site, &unread, 1);
	CHECK(readable(site.server.events->fd, PATIENCE * 1000));
	snprintf(command, sizeof(command), "rdma link delete %s", device);
	CHECK_EQ(system(command), 0);

	CHECK_EQ(ibv_poll_cq(pair.client.recv_cq, 1, &wc), 1);
	CHECK_EQ(wc.status, IBV_WC_WR_FLUSH_ERR);
	await_removal(&site.client, 3);
	await_removal(&site.server, 2);
	CHECK(rdma_disconnect(pair.client.id));
	pair_destroy(&pair);
	CHECK_EQ(rdma_destroy_id(site.server.bound), 0);
	CHECK_EQ(ibv_dealloc_pd(site.server.pd), 0);
}

#define SHARED_IDS 4

static int shared_files[2];

/* Handles are given lowest first, so the threads meet on the first few. */
static void *call_at_random(void *argument)
{
	unsigned int seed = (uintptr_t)argument;
	struct ucma_abi_event_resp event;
	uintptr_t successes = 0;
	uint32_t out;

	for (int i = 0; i < 2000; i++) {
		int side = rand_r(&seed) % 2, fd = shared_files[side], error;
		uint32_t id = rand_r(&seed) % SHARED_IDS;

		switch (rand_r(&seed) % 5) {
		case 0:
			error = create_id(fd, &out);
			break;
		case 1:
			error = destroy_id(fd, id, &out);
			break;
		case 2:
			error = resolve(fd, id);
			break;
		case 3:
			error = migrate(fd, shared_files[!side], id, &out);
			break;
		default:
			error = get_event(fd, &event, sizeof(event));
			successes += !error;
			break;
		}
		CHECK(!error || error == ENOENT || error == EINVAL || error == EAGAIN);
	}
	return (void *)successes;
}

static void random_calls_from_several_threads(void)
{
	uintptr_t events = 0;
	pthread_t threads[4];
	void *result;

	shared_files[0] = ucm_open();
	shared_files[1] = ucm_open();
	for (uintptr_t i = 0; i < ARRAY_SIZE(threads); i++)
		CHECK_EQ(pthread_create(&threads[i], NULL, call_at_random, (void *)i), 0);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		pthread_join(threads[i], &result);
		events += (uintptr_t)result;
	}
	CHECK(events > 0);
}

static const struct test_case cases[] = {
	CASE(framing_errors),
	CASE(ids_belong_to_one_file_and_its_credentials),
	CASE(a_lost_response_changes_nothing),
	CASE(destroy_drops_unread_events),
	CASE(migration_takes_unread_events_along),
	CASE(requests_past_the_backlog_wait_for_the_reader),
	CASE(unread_requests_end_with_their_listener),
	CASE(a_listener_migrates_with_its_requests),
	CASE(another_process_cannot_connect_our_qp),
	CASE(removal_flushes_and_waits_for_nobody),
	CASE(random_calls_from_several_threads),
};

int main(int argc, char **argv)
{
	if (argc != 4)
		fail("usage: %s CASE ADDRESS DEVICE", argv[0]);
	address = argv[2];
	device = argv[3];
	return run_case(cases, ARRAY_SIZE(cases), argv[1]);
}
