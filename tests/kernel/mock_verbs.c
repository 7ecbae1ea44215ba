// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A channel adapter that moves no data, for testing ib_uverbs. It has every
 * method that user space can reach, and each answers a struct mock_request.
 */

#include <linux/delay.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/ib_verbs.h>

#include "mock_verbs.h"

static atomic_t objects;
module_param_named(objects, objects.counter, int, 0444);
MODULE_PARM_DESC(objects, "Contexts, objects and multicast attachments that exist");

static bool hold;
module_param(hold, bool, 0644);
MODULE_PARM_DESC(hold, "Doorbells do not return while this is set");

static atomic_t ringing;
module_param_named(ringing, ringing.counter, int, 0444);
MODULE_PARM_DESC(ringing, "Doorbells that are being held");

struct mock_qp {
	struct ib_qp ib;
	struct ib_qp_attr attr;		/* as last modified; sq_psn counts doorbells */
	struct ib_qp_cap cap;
	enum ib_sig_type signalling;
	bool ringing;
};

static struct ib_device *mock;
static struct page *registers;

static struct mock_qp *to_mock_qp(struct ib_qp *qp)
{
	return container_of(qp, struct mock_qp, ib);
}

static int answer(struct ib_udata *udata, const char *function, struct mock_request *request)
{
	struct mock_reply reply = {};
	int err;

	memset(request, 0, sizeof(*request));
	if (!udata || !udata->inlen)
		return 0;
	err = ib_copy_from_udata(request, udata, sizeof(*request));
	if (err || request->error)
		return err ?: -request->error;

	reply.token = request->token;
	strscpy(reply.method, function + strlen("mock_"), sizeof(reply.method));
	if (request->reply_address &&
	    copy_to_user(u64_to_user_ptr(request->reply_address), &reply, sizeof(reply)))
		return -EFAULT;
	return udata->outlen ? ib_copy_to_udata(udata, &reply, sizeof(reply)) : 0;
}

/* For a method with no udata argument, and no events to raise. */
static int serve(const char *function)
{
	struct mock_request request;

	return answer(ib_current_udata(mock), function, &request);
}

static void *create(size_t size, struct ib_udata *udata, const char *function)
{
	struct mock_request request;
	int err = answer(udata, function, &request);
	void *object;

	if (err)
		return ERR_PTR(err);
	object = kzalloc(size, GFP_KERNEL);
	if (!object)
		return ERR_PTR(-ENOMEM);
	atomic_inc(&objects);
	return object;
}

static int destroy(void *object, const char *function)
{
	int err = serve(function);

	if (err)
		return err;
	atomic_dec(&objects);
	kfree(object);
	return 0;
}

static int mock_query_device(struct ib_device *device, struct ib_device_attr *attr)
{
	attr->device_cap_flags = IB_DEVICE_MEM_WINDOW;
	attr->max_qp = INT_MAX;
	return serve(__func__);
}

static int mock_query_port(struct ib_device *device, u8 port, struct ib_port_attr *attr)
{
	attr->state = IB_PORT_ACTIVE;
	attr->gid_tbl_len = 1;
	attr->pkey_tbl_len = 1;
	return serve(__func__);
}

static int mock_query_gid(struct ib_device *device, u8 port, int index, union ib_gid *gid)
{
	gid->global.subnet_prefix = cpu_to_be64(0xfe80ULL << 48);
	gid->global.interface_id = device->node_guid;
	return 0;
}

static int mock_query_pkey(struct ib_device *device, u8 port, u16 index, u16 *pkey)
{
	*pkey = 0xffff;
	return 0;
}

static struct ib_ucontext *mock_alloc_ucontext(struct ib_device *device, struct ib_udata *udata)
{
	return create(sizeof(struct ib_ucontext), udata, __func__);
}

/* It cannot refuse, so it takes no request. */
static int mock_dealloc_ucontext(struct ib_ucontext *context)
{
	atomic_dec(&objects);
	kfree(context);
	return 0;
}

static int mock_mmap(struct ib_ucontext *context, struct vm_area_struct *vma)
{
	if (vma->vm_pgoff || vma_pages(vma) != 1)
		return -EINVAL;
	return remap_pfn_range(vma, vma->vm_start, page_to_pfn(registers), PAGE_SIZE,
			       vma->vm_page_prot);
}

static struct ib_pd *mock_alloc_pd(struct ib_device *device, struct ib_ucontext *context,
				   struct ib_udata *udata)
{
	return create(sizeof(struct ib_pd), udata, __func__);
}

static int mock_dealloc_pd(struct ib_pd *pd)
{
	return destroy(pd, __func__);
}

static struct ib_mr *mock_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova,
				      int access, struct ib_udata *udata)
{
	return create(sizeof(struct ib_mr), udata, __func__);
}

static struct ib_mr *mock_get_dma_mr(struct ib_pd *pd, int access)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static int mock_dereg_mr(struct ib_mr *mr)
{
	return destroy(mr, __func__);
}

static struct ib_mw *mock_alloc_mw(struct ib_pd *pd)
{
	return create(sizeof(struct ib_mw), ib_current_udata(mock), __func__);
}

static int mock_dealloc_mw(struct ib_mw *mw)
{
	return destroy(mw, __func__);
}

static struct ib_ah *mock_create_ah(struct ib_pd *pd, struct ib_ah_attr *attr)
{
	return create(sizeof(struct ib_ah), ib_current_udata(mock), __func__);
}

static int mock_destroy_ah(struct ib_ah *ah)
{
	return destroy(ah, __func__);
}

static struct ib_cq *mock_create_cq(struct ib_device *device, int cqe, int vector,
				    struct ib_ucontext *context, struct ib_udata *udata)
{
	struct ib_cq *cq = create(sizeof(*cq), udata, __func__);

	if (!IS_ERR(cq))
		cq->cqe = cqe;
	return cq;
}

static int mock_resize_cq(struct ib_cq *cq, int cqe, struct ib_udata *udata)
{
	struct mock_request request;

	cq->cqe = cqe;
	return answer(udata, __func__, &request);
}

static int mock_req_notify_cq(struct ib_cq *cq, enum ib_cq_notify_flags flags)
{
	struct ib_event event = { .device = mock, .element.cq = cq, .event = IB_EVENT_CQ_ERR };
	struct mock_request request;
	int err = answer(ib_current_udata(mock), __func__, &request);

	while (request.async_events--)
		cq->event_handler(&event, cq->cq_context);
	while (request.completions--)
		cq->comp_handler(cq, cq->cq_context);
	return err;
}

static int mock_destroy_cq(struct ib_cq *cq)
{
	return destroy(cq, __func__);
}

static struct ib_srq *mock_create_srq(struct ib_pd *pd, struct ib_srq_init_attr *init,
				      struct ib_udata *udata)
{
	return create(sizeof(struct ib_srq), udata, __func__);
}

static int mock_modify_srq(struct ib_srq *srq, struct ib_srq_attr *attr,
			   enum ib_srq_attr_mask mask, struct ib_udata *udata)
{
	struct ib_event event = { .device = mock, .element.srq = srq, .event = IB_EVENT_SRQ_ERR };
	struct mock_request request;
	int err = answer(udata, __func__, &request);

	while (request.async_events--)
		srq->event_handler(&event, srq->srq_context);
	return err;
}

static int mock_query_srq(struct ib_srq *srq, struct ib_srq_attr *attr)
{
	return serve(__func__);
}

static int mock_destroy_srq(struct ib_srq *srq)
{
	return destroy(srq, __func__);
}

static struct ib_qp *mock_create_qp(struct ib_pd *pd, struct ib_qp_init_attr *init,
				    struct ib_udata *udata)
{
	static atomic_t last_number = ATOMIC_INIT(1);
	struct mock_qp *qp = create(sizeof(*qp), udata, __func__);

	if (IS_ERR(qp))
		return ERR_CAST(qp);
	qp->ib.qp_num = atomic_inc_return(&last_number);
	qp->cap = init->cap;
	qp->signalling = init->sq_sig_type;
	return &qp->ib;
}

static int mock_modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask,
			  struct ib_udata *udata)
{
	struct ib_event event = { .device = mock, .element.qp = qp, .event = IB_EVENT_QP_FATAL };
	struct mock_request request;
	int err = answer(udata, __func__, &request);

	to_mock_qp(qp)->attr = *attr;
	while (request.async_events--)
		qp->event_handler(&event, qp->qp_context);
	return err;
}

static int mock_query_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask,
			 struct ib_qp_init_attr *init)
{
	*attr = to_mock_qp(qp)->attr;
	init->cap = to_mock_qp(qp)->cap;
	init->sq_sig_type = to_mock_qp(qp)->signalling;
	return serve(__func__);
}

static int mock_destroy_qp(struct ib_qp *qp)
{
	WARN_ON(READ_ONCE(to_mock_qp(qp)->ringing));
	return destroy(to_mock_qp(qp), __func__);
}

static int mock_doorbell(struct ib_qp *ibqp)
{
	struct mock_qp *qp = to_mock_qp(ibqp);

	qp->attr.sq_psn++;
	if (!READ_ONCE(hold))
		return 0;

	WRITE_ONCE(qp->ringing, true);
	atomic_inc(&ringing);
	while (READ_ONCE(hold) && !fatal_signal_pending(current))
		msleep(20);
	atomic_dec(&ringing);
	WRITE_ONCE(qp->ringing, false);
	return 0;
}

static int mock_attach_mcast(struct ib_qp *qp, union ib_gid *gid, u16 lid)
{
	int err = serve(__func__);

	if (!err)
		atomic_inc(&objects);
	return err;
}

static int mock_detach_mcast(struct ib_qp *qp, union ib_gid *gid, u16 lid)
{
	return destroy(NULL, __func__);
}

/* Registration demands a kernel data path. */

static int mock_post_send(struct ib_qp *qp, struct ib_send_wr *wr, struct ib_send_wr **bad)
{
	*bad = wr;
	return -EOPNOTSUPP;
}

static int mock_post_recv(struct ib_qp *qp, struct ib_recv_wr *wr, struct ib_recv_wr **bad)
{
	*bad = wr;
	return -EOPNOTSUPP;
}

static int mock_post_srq_recv(struct ib_srq *srq, struct ib_recv_wr *wr, struct ib_recv_wr **bad)
{
	*bad = wr;
	return -EOPNOTSUPP;
}

static int mock_poll_cq(struct ib_cq *cq, int count, struct ib_wc *wc)
{
	return 0;
}

static void set_methods(struct ib_device *device)
{
	device->alloc_mw = mock_alloc_mw;
	device->alloc_pd = mock_alloc_pd;
	device->alloc_ucontext = mock_alloc_ucontext;
	device->attach_mcast = mock_attach_mcast;
	device->create_ah = mock_create_ah;
	device->create_cq = mock_create_cq;
	device->create_qp = mock_create_qp;
	device->create_srq = mock_create_srq;
	device->dealloc_mw = mock_dealloc_mw;
	device->dealloc_pd = mock_dealloc_pd;
	device->dealloc_ucontext = mock_dealloc_ucontext;
	device->dereg_mr = mock_dereg_mr;
	device->destroy_ah = mock_destroy_ah;
	device->destroy_cq = mock_destroy_cq;
	device->destroy_qp = mock_destroy_qp;
	device->destroy_srq = mock_destroy_srq;
	device->detach_mcast = mock_detach_mcast;
	device->doorbell = mock_doorbell;
	device->get_dma_mr = mock_get_dma_mr;
	device->mmap = mock_mmap;
	device->modify_qp = mock_modify_qp;
	device->modify_srq = mock_modify_srq;
	device->poll_cq = mock_poll_cq;
	device->post_recv = mock_post_recv;
	device->post_send = mock_post_send;
	device->post_srq_recv = mock_post_srq_recv;
	device->query_device = mock_query_device;
	device->query_gid = mock_query_gid;
	device->query_pkey = mock_query_pkey;
	device->query_port = mock_query_port;
	device->query_qp = mock_query_qp;
	device->query_srq = mock_query_srq;
	device->reg_user_mr = mock_reg_user_mr;
	device->req_notify_cq = mock_req_notify_cq;
	device->resize_cq = mock_resize_cq;
}

static int register_mock(void)
{
	int err;

	mock = ib_alloc_device(sizeof(*mock));
	if (!mock)
		return -ENOMEM;
	strscpy(mock->name, MOCK_DEVICE_NAME, sizeof(mock->name));
	mock->owner = THIS_MODULE;
	mock->node_type = RDMA_NODE_IB_CA;
	mock->node_guid = cpu_to_be64(0x0200000000000001);
	mock->phys_port_cnt = 1;
	mock->num_comp_vectors = 1;
	mock->uverbs_cmd_mask = U64_MAX;
	set_methods(mock);
	err = ib_register_device(mock, NULL);
	if (err)
		ib_dealloc_device(mock);
	return err;
}

static int __init mock_init(void)
{
	int err;

	registers = alloc_page(GFP_KERNEL | __GFP_ZERO);
	if (!registers)
		return -ENOMEM;
	*(u32 *)page_address(registers) = MOCK_PAGE_MAGIC;
	err = register_mock();
	if (err)
		__free_page(registers);
	return err;
}
module_init(mock_init);

static void __exit mock_exit(void)
{
	ib_unregister_device(mock);
	WARN_ON(atomic_read(&objects));
	ib_dealloc_device(mock);
	__free_page(registers);
}
module_exit(mock_exit);

MODULE_DESCRIPTION("A mock RDMA device for testing ib_uverbs");
MODULE_LICENSE("Dual BSD/GPL");
