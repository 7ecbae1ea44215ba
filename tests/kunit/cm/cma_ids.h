/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* RDMA CM ids in each state, owned by the fixture and reporting to its observer. */
#ifndef CM_TEST_CMA_IDS_H
#define CM_TEST_CMA_IDS_H

#include "fixture.h"

#define OWN_IP		"198.18.0.1"
#define SERVICE		7000

extern struct rdma_conn_param cma_terms;

int cma_test_init(struct kunit *test);
int cma_observe(struct rdma_cm_id *id, struct rdma_cm_event *event);
struct rdma_cm_id *await_request(struct kunit *test);
void connect_id(struct kunit *test, struct rdma_cm_id *id, const char *destination);

struct rdma_cm_id *idle_id(struct kunit *test);
struct rdma_cm_id *bound_id(struct kunit *test);
struct rdma_cm_id *listening_id(struct kunit *test);
struct rdma_cm_id *querying_id(struct kunit *test);
struct rdma_cm_id *resolved_id(struct kunit *test);
struct rdma_cm_id *routed_id(struct kunit *test);
struct rdma_cm_id *connecting_id(struct kunit *test);
struct rdma_cm_id *requested_id(struct kunit *test);
struct rdma_cm_id *established_id(struct kunit *test);
struct rdma_cm_id *disconnected_id(struct kunit *test);

static inline u16 port_of(const struct rdma_cm_id *id)
{
	return ntohs(((const struct sockaddr_in *)&id->route.addr.src_addr)->sin_port);
}

#endif /* CM_TEST_CMA_IDS_H */
