// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Making and destroying verbs objects. */

#include <linux/delay.h>
#include <linux/ip.h>

#include "core/device/private.h"
#include "core/verbs/user.h"
#include "fixture.h"

struct objects {
	struct mock_hca *mock;
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_cq *cq;
};

static int make_objects(struct kunit *test)
{
	struct objects *o = kunit_kzalloc(test, sizeof(*o), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, o);
	o->mock = fixture_register(test);
	o->device = &o->mock->device;
	o->pd = ib_alloc_pd(o->device);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, o->pd);
	o->cq = ib_create_cq(o->device, NULL, NULL, o, 4, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, o->cq);
	test->priv = o;
	return 0;
}

/* These succeed only if the test's objects gave back every use. */
static void free_objects(struct kunit *test)
{
	struct objects *o = test->priv;

	if (!o)
		return;
	KUNIT_EXPECT_EQ(test, ib_destroy_cq(o->cq), 0);
	KUNIT_EXPECT_EQ(test, ib_dealloc_pd(o->pd), 0);
}

static struct ib_qp *make_qp(struct kunit *test, enum ib_qp_type type, struct ib_srq *srq)
{
	struct objects *o = test->priv;
	struct ib_qp_init_attr attr = {
		.qp_context = test, .send_cq = o->cq, .recv_cq = o->cq, .srq = srq, .qp_type = type,
	};
	struct ib_qp *qp = ib_create_qp(o->pd, &attr);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, qp);
	return qp;
}

static unsigned long listed(struct objects *o, enum ib_res_kind kind)
{
	return o->device->core->resources[kind].count;
}

static void objects_in_use_cannot_be_destroyed(struct kunit *test)
{
	struct objects *o = test->priv;
	struct ib_srq_init_attr attr = {};
	struct ib_srq *srq = ib_create_srq(o->pd, &attr);
	struct ib_qp *qp;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, srq);
	qp = make_qp(test, IB_QPT_RC, srq);
	KUNIT_EXPECT_TRUE(test, qp->device == o->device && qp->pd == o->pd && qp->srq == srq &&
			  qp->real_qp == qp && qp->qp_context == test && !qp->uobject &&
			  !qp->xrcd && !qp->event_handler);
	KUNIT_EXPECT_EQ(test, ib_destroy_srq(srq), -EBUSY);
	KUNIT_EXPECT_EQ(test, ib_destroy_cq(o->cq), -EBUSY);

	KUNIT_EXPECT_EQ(test, ib_destroy_qp(qp), 0);
	KUNIT_EXPECT_EQ(test, ib_dealloc_pd(o->pd), -EBUSY);
	KUNIT_EXPECT_EQ(test, ib_destroy_srq(srq), 0);
}

static void handles_regions_and_windows_hold_their_domain(struct kunit *test)
{
	struct objects *o = test->priv;
	struct ib_ah_attr attr = { .port_num = 1 };
	struct ib_mr *mr = ib_get_dma_mr(o->pd, 0);
	struct ib_mw *mw = ib_alloc_mw(o->pd);
	struct ib_ah *ah;

	local_irq_disable();
	ah = ib_create_ah(o->pd, &attr);
	local_irq_enable();
	KUNIT_ASSERT_FALSE(test, IS_ERR(mr) || IS_ERR(mw) || IS_ERR(ah));
	KUNIT_EXPECT_EQ(test, atomic_read(&o->pd->usecnt), 3);
	KUNIT_EXPECT_EQ(test, mw->type, IB_MW_TYPE_1);

	atomic_inc(&mr->usecnt);
	KUNIT_EXPECT_EQ(test, ib_dereg_mr(mr), -EBUSY);
	atomic_dec(&mr->usecnt);
	KUNIT_EXPECT_EQ(test, ib_dereg_mr(mr) ?: ib_dealloc_mw(mw) ?: ib_destroy_ah(ah), 0);
}

static void a_refused_destroy_changes_nothing(struct kunit *test)
{
	struct ib_qp *qp = make_qp(test, IB_QPT_RC, NULL);
	struct objects *o = test->priv;

	o->mock->error = -EIO;
	KUNIT_EXPECT_EQ(test, ib_destroy_qp(qp), -EIO);
	KUNIT_EXPECT_EQ(test, errno_of(ib_get_dma_mr(o->pd, 0)), -EIO);
	o->mock->error = 0;
	KUNIT_EXPECT_EQ(test, atomic_read(&o->pd->usecnt), 1);
	KUNIT_EXPECT_EQ(test, atomic_read(&o->cq->usecnt), 2);
	KUNIT_EXPECT_EQ(test, listed(o, IB_RES_QP), 1);

	KUNIT_EXPECT_EQ(test, ib_destroy_qp(qp), 0);
	KUNIT_EXPECT_EQ(test, listed(o, IB_RES_QP), 0);
}

static void bad_arguments_do_not_reach_the_driver(struct kunit *test)
{
	struct objects *o = test->priv;
	struct ib_qp_init_attr no_recv_cq = { .send_cq = o->cq, .qp_type = IB_QPT_RC };
	struct ib_ah_attr bad_gid = { .port_num = 1, .ah_flags = IB_AH_GRH, .grh.sgid_index = 4 };
	struct ib_ah_attr bad_port = { .port_num = MOCK_PORTS + 1 };
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR + 1, .ah_attr = bad_gid };
	struct ib_qp *qp = make_qp(test, IB_QPT_RC, NULL);
	struct ib_udata udata = {};

	KUNIT_EXPECT_EQ(test, errno_of(ib_create_qp(o->pd, &no_recv_cq)), -EINVAL);
	KUNIT_EXPECT_EQ(test, errno_of(ib_create_ah(o->pd, &bad_gid)), -EINVAL);
	KUNIT_EXPECT_EQ(test, errno_of(ib_create_ah(o->pd, &bad_port)), -EINVAL);
	KUNIT_EXPECT_EQ(test, errno_of(ib_get_dma_mr(o->pd, IB_ACCESS_REMOTE_WRITE)), -EINVAL);
	KUNIT_EXPECT_EQ(test, errno_of(ib_create_cq(o->device, NULL, NULL, NULL, 1, MOCK_VECTORS)),
			-EINVAL);
	KUNIT_EXPECT_EQ(test, errno_of(ib_reg_user_mr(o->pd, 0, 2, U64_MAX, 0, NULL, &udata)),
			-EINVAL);
	KUNIT_EXPECT_EQ(test, ib_modify_qp(qp, &attr, IB_QP_STATE), -EINVAL);
	KUNIT_EXPECT_EQ(test, ib_modify_qp(qp, &attr, IB_QP_PORT), -EINVAL);
	KUNIT_EXPECT_EQ(test, ib_modify_qp_user(qp, &attr, IB_QP_AV, &udata), -EINVAL);
	KUNIT_EXPECT_EQ(test, ib_modify_qp(qp, &attr, IB_QP_QKEY), 0);
	KUNIT_EXPECT_EQ(test, ib_destroy_qp(qp), 0);
}

static void a_route_needs_a_source_gid(struct kunit *test)
{
	struct ib_ah_attr empty = { .port_num = 1, .ah_flags = IB_AH_GRH, .grh.sgid_index = 1 };
	struct ib_ah_attr global = { .port_num = 1, .ah_flags = IB_AH_GRH };
	struct ib_ah_attr local = { .port_num = 1 };
	struct objects *o = test->priv;
	struct ib_ah *ah;

	KUNIT_EXPECT_EQ(test, errno_of(ib_create_ah(o->pd, &empty)), -EINVAL);
	o->mock->ethernet = true;
	KUNIT_EXPECT_EQ(test, errno_of(ib_create_ah(o->pd, &local)), -EINVAL);
	ah = ib_create_ah(o->pd, &global);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, ah);
	KUNIT_EXPECT_EQ(test, ib_destroy_ah(ah), 0);
}

static void absent_methods_are_reported(struct kunit *test)
{
	struct objects *o = test->priv;

	KUNIT_EXPECT_EQ(test, ib_resize_cq(o->cq, 8), IB_NO_METHOD);
	KUNIT_EXPECT_EQ(test, ib_modify_cq(o->cq, 1, 1), IB_NO_METHOD);
	KUNIT_EXPECT_EQ(test, ib_peek_cq(o->cq, 1), IB_NO_METHOD);
	KUNIT_EXPECT_EQ(test, ib_modify_port(o->device, 1, 0, NULL), IB_NO_METHOD);
	KUNIT_EXPECT_EQ(test, errno_of(ib_alloc_fmr(o->pd, 0, NULL)), IB_NO_METHOD);
	KUNIT_EXPECT_EQ(test, errno_of(ib_alloc_mw_type2(o->pd)), IB_NO_METHOD);
	KUNIT_EXPECT_EQ(test, errno_of(ib_alloc_fast_reg_mr(o->pd, 1)), IB_NO_METHOD);
}

static void only_datagram_qps_join_only_groups(struct kunit *test)
{
	struct ib_qp *ud = make_qp(test, IB_QPT_UD, NULL), *rc = make_qp(test, IB_QPT_RC, NULL);
	union ib_gid ipv4_group = { .raw = { [10] = 0xff, 0xff, 239, 1, 2, 3 } };
	union ib_gid ipv4_host = { .raw = { [10] = 0xff, 0xff, 192, 0, 2, 1 } };
	union ib_gid group = { .raw = { 0xff, 0x12 } };

	KUNIT_EXPECT_EQ(test, ib_attach_mcast(ud, &group, 0xc001), 0);
	KUNIT_EXPECT_EQ(test, ib_detach_mcast(ud, &ipv4_group, 0), 0);
	KUNIT_EXPECT_EQ(test, ib_attach_mcast(ud, &ipv4_host, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, ib_attach_mcast(rc, &group, 0xc001), -EINVAL);
	KUNIT_EXPECT_EQ(test, ib_destroy_qp(ud) ?: ib_destroy_qp(rc), 0);
}

static void reregistering_moves_a_region(struct kunit *test)
{
	struct ib_phys_buf buffers[] = { { 0x1000, 0x1000 }, { 0x8000, 0x200 } };
	struct objects *o = test->priv;
	struct ib_pd *other = ib_alloc_pd(o->device);
	u64 iova = 0x5000;
	struct ib_mr *mr = ib_reg_phys_mr(o->pd, buffers, 2, 0, &iova);

	KUNIT_ASSERT_FALSE(test, IS_ERR(other) || IS_ERR(mr));
	KUNIT_EXPECT_EQ(test, mr->length, 0x1200);
	KUNIT_EXPECT_EQ(test, ib_rereg_phys_mr(mr, IB_MR_REREG_PD, other, NULL, 0, 0, NULL), 0);
	KUNIT_EXPECT_EQ(test, ib_dealloc_pd(other), -EBUSY);
	KUNIT_EXPECT_EQ(test, ib_rereg_phys_mr(mr, IB_MR_REREG_TRANS, NULL, buffers, 1, 0, &iova),
			0);
	KUNIT_EXPECT_TRUE(test, mr->pd == other && mr->length == 0x1000 && mr->iova == 0x5000);
	KUNIT_EXPECT_EQ(test, ib_dereg_mr(mr) ?: ib_dealloc_pd(other), 0);
}

static void a_reply_goes_back_the_way_the_datagram_came(struct kunit *test)
{
	struct ib_wc wc = { .wc_flags = IB_WC_GRH, .slid = 7, .sl = 3, .dlid_path_bits = 1 };
	struct objects *o = test->priv;
	struct ib_grh grh = {
		.version_tclass_flow = cpu_to_be32(0x6ab12345),
		.sgid.raw = { 0xfe, 0x80, [15] = 0x42 },
		.dgid.raw = { 0x20, 1, [15] = 5 },
	};
	struct ib_ah_attr attr;

	KUNIT_EXPECT_EQ(test, ib_init_ah_from_wc(o->device, 2, &wc, &grh, &attr), -ENOENT);
	o->mock->ports[2].gids[2] = grh.dgid;
	fixture_event(o->mock, 2, IB_EVENT_GID_CHANGE);
	KUNIT_ASSERT_EQ(test, ib_init_ah_from_wc(o->device, 2, &wc, &grh, &attr), 0);

	KUNIT_EXPECT_TRUE(test, attr.dlid == 7 && attr.sl == 3 && attr.src_path_bits == 1 &&
			  attr.port_num == 2 && attr.ah_flags == IB_AH_GRH);
	KUNIT_EXPECT_MEMEQ(test, &attr.grh.dgid, &grh.sgid, sizeof(grh.sgid));
	KUNIT_EXPECT_EQ(test, attr.grh.sgid_index, 2);
	KUNIT_EXPECT_EQ(test, attr.grh.traffic_class, 0xab);
	KUNIT_EXPECT_EQ(test, attr.grh.flow_label, 0x12345);
}

static void a_reply_over_ipv4_uses_mapped_addresses(struct kunit *test)
{
	const union ib_gid local = { .raw = { [10] = 0xff, 0xff, 192, 0, 2, 1 } };
	const union ib_gid peer = { .raw = { [10] = 0xff, 0xff, 192, 0, 2, 9 } };
	struct iphdr ip = { .tos = 0x68, .saddr = htonl(0xc0000209), .daddr = htonl(0xc0000201) };
	struct ib_wc wc = {
		.wc_flags = IB_WC_GRH | IB_WC_WITH_NETWORK_HDR_TYPE,
		.network_hdr_type = RDMA_NETWORK_IPV4,
	};
	struct objects *o = test->priv;
	struct ib_ah_attr attr;
	struct ib_grh grh = {};

	memcpy((u8 *)&grh + 20, &ip, sizeof(ip));
	o->mock->ethernet = true;
	o->mock->ports[1].gids[1] = local;
	o->mock->ports[1].gid_attrs[1].gid_type = IB_GID_TYPE_ROCE;
	o->mock->ports[1].gids[2] = local;
	o->mock->ports[1].gid_attrs[2].gid_type = IB_GID_TYPE_ROCE_UDP_ENCAP;
	fixture_event(o->mock, 1, IB_EVENT_GID_CHANGE);

	KUNIT_ASSERT_EQ(test, ib_init_ah_from_wc(o->device, 1, &wc, &grh, &attr), 0);
	KUNIT_EXPECT_MEMEQ(test, &attr.grh.dgid, &peer, sizeof(peer));
	KUNIT_EXPECT_EQ(test, attr.grh.sgid_index, 2);
	KUNIT_EXPECT_EQ(test, attr.grh.traffic_class, 0x68);
}

static struct ib_udata *udata_seen_by_arming(struct objects *o)
{
	ib_req_notify_cq(o->cq, IB_CQ_NEXT_COMP);
	return o->mock->armed_with;
}

static long arm_from_another_task(void *objects)
{
	return !!udata_seen_by_arming(objects);
}

static void private_data_reaches_only_its_command(struct kunit *test)
{
	struct ib_device *other = &fixture_alloc(test)->device;
	struct ib_udata udata = { .inlen = 8 };
	struct objects *o = test->priv;
	struct ib_command command;
	struct ib_udata *with_softirqs_off;

	ib_command_begin(&command, o->device, &udata);
	KUNIT_EXPECT_PTR_EQ(test, udata_seen_by_arming(o), &udata);
	KUNIT_EXPECT_NULL(test, ib_current_udata(other));
	KUNIT_EXPECT_FALSE(test, work_on_cpu(0, arm_from_another_task, o));
	local_bh_disable();
	with_softirqs_off = udata_seen_by_arming(o);
	local_bh_enable();
	KUNIT_EXPECT_NULL(test, with_softirqs_off);
	ib_command_end(&command);
	KUNIT_EXPECT_NULL(test, udata_seen_by_arming(o));
}

static void user_objects_know_their_process(struct kunit *test)
{
	struct ib_res_owner self = ib_res_current_process();
	struct objects *o = test->priv;
	struct ib_uobject uobject = {};
	struct ib_udata udata = {};
	struct ib_pd *pd;

	uobject.context = ib_alloc_ucontext(o->device, &udata);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, uobject.context);
	pd = ib_alloc_pd_user(o->device, &uobject, &udata);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pd);

	KUNIT_EXPECT_PTR_EQ(test, pd->uobject, &uobject);
	KUNIT_EXPECT_TRUE(test, ib_res_same_process(&ib_res_of(pd)->owner, &self));
	KUNIT_EXPECT_FALSE(test, ib_res_same_process(&ib_res_of(o->pd)->owner, &self));
	self.start_time++;
	KUNIT_EXPECT_FALSE(test, ib_res_same_process(&ib_res_of(pd)->owner, &self));

	KUNIT_EXPECT_EQ(test, ib_dealloc_pd(pd), 0);
	ib_dealloc_ucontext(uobject.context);
}

struct race {
	struct work_struct work;
	struct objects *objects;
	struct ib_qp *visited;
	struct ib_qp *other;
	int alive_during_visit;
};

static void destroy_visited(struct work_struct *work)
{
	ib_destroy_qp(container_of(work, struct race, work)->visited);
}

static int destroy_during_visit(struct ib_res *res, void *arg)
{
	struct race *race = arg;

	ib_destroy_qp(race->other);
	schedule_work(&race->work);
	while (READ_ONCE(race->objects->device->core->resources[IB_RES_QP].count))
		msleep(20);
	msleep(100);
	race->alive_during_visit = atomic_read(&race->objects->mock->objects);
	return 0;
}

static void only_the_visited_object_waits(struct kunit *test)
{
	struct race race = { .objects = test->priv };
	unsigned long id = 0;

	race.visited = make_qp(test, IB_QPT_RC, NULL);
	race.other = make_qp(test, IB_QPT_RC, NULL);
	INIT_WORK_ONSTACK(&race.work, destroy_visited);
	ib_res_walk(race.objects->device, IB_RES_QP, &id, destroy_during_visit, &race);
	flush_work(&race.work);
	destroy_work_on_stack(&race.work);

	/* The PD, the CQ, and at first the one QP. */
	KUNIT_EXPECT_EQ(test, race.alive_during_visit, 3);
	KUNIT_EXPECT_EQ(test, atomic_read(&race.objects->mock->objects), 2);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(objects_in_use_cannot_be_destroyed),
	KUNIT_CASE(handles_regions_and_windows_hold_their_domain),
	KUNIT_CASE(a_refused_destroy_changes_nothing),
	KUNIT_CASE(bad_arguments_do_not_reach_the_driver),
	KUNIT_CASE(a_route_needs_a_source_gid),
	KUNIT_CASE(absent_methods_are_reported),
	KUNIT_CASE(only_datagram_qps_join_only_groups),
	KUNIT_CASE(reregistering_moves_a_region),
	KUNIT_CASE(a_reply_goes_back_the_way_the_datagram_came),
	KUNIT_CASE(a_reply_over_ipv4_uses_mapped_addresses),
	KUNIT_CASE(private_data_reaches_only_its_command),
	KUNIT_CASE(user_objects_know_their_process),
	KUNIT_CASE(only_the_visited_object_waits),
	{}
};

static struct kunit_suite suite = {
	.name = "keel-objects",
	.init = make_objects,
	.exit = free_objects,
	.test_cases = cases,
};

kunit_test_suite(suite);
