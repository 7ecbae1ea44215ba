// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The netlink commands behind "rdma resource". */

#include <linux/pid_namespace.h>

#include "netlink.h"

#define object_of(res, type) container_of((struct ib_core_room *)(res), type, core)

/* From a describer: the object is on another port, or hidden from this reader. */
#define SKIP 1

/* QPs listed with an SRQ: more than the tool prints, and few enough for one message. */
#define MAX_SHARERS 128

static bool sees_keys(const struct nl_request *req)
{
	return netlink_capable(req->skb, CAP_NET_ADMIN);
}

static int put_context(struct sk_buff *skb, const struct ib_uobject *uobject)
{
	if (!uobject)
		return 0;
	return nla_put_u32(skb, RDMA_NLDEV_ATTR_RES_CTXN, ib_res_of(uobject->context)->id);
}

static int put_pd(struct sk_buff *skb, struct ib_pd *pd)
{
	return nla_put_u32(skb, RDMA_NLDEV_ATTR_RES_PDN, ib_res_of(pd)->id);
}

static int put_port(struct nl_request *req, u8 port)
{
	if (req->port >= 0 && req->port != port)
		return SKIP;
	return port ? nla_put_u32(req->reply, RDMA_NLDEV_ATTR_PORT_INDEX, port) : 0;
}

static int describe_pd(struct nl_request *req, struct ib_res *res)
{
	struct ib_pd *pd = object_of(res, struct ib_pd);

	return nl_put_u64(req->reply, RDMA_NLDEV_ATTR_RES_USECNT, atomic_read(&pd->usecnt)) ?:
	       put_context(req->reply, pd->uobject);
}

static int describe_cq(struct nl_request *req, struct ib_res *res)
{
	struct ib_cq *cq = object_of(res, struct ib_cq);

	return nla_put_u32(req->reply, RDMA_NLDEV_ATTR_RES_CQE, cq->cqe) ?:
	       nl_put_u64(req->reply, RDMA_NLDEV_ATTR_RES_USECNT, atomic_read(&cq->usecnt)) ?:
	       put_context(req->reply, cq->uobject);
}

static int put_peer(struct sk_buff *skb, const struct ib_qp *qp, const struct ib_qp_attr *attr)
{
	if (qp->qp_type != IB_QPT_RC && qp->qp_type != IB_QPT_UC)
		return 0;
	return nla_put_u32(skb, RDMA_NLDEV_ATTR_RES_RQPN, attr->dest_qp_num) ?:
	       nla_put_u32(skb, RDMA_NLDEV_ATTR_RES_RQ_PSN, attr->rq_psn) ?:
	       nla_put_u8(skb, RDMA_NLDEV_ATTR_RES_PATH_MIG_STATE, attr->path_mig_state);
}

static int describe_qp(struct nl_request *req, struct ib_res *res)
{
	const int wanted = IB_QP_STATE | IB_QP_PORT | IB_QP_DEST_QPN | IB_QP_RQ_PSN | IB_QP_SQ_PSN |
			   IB_QP_PATH_MIG_STATE;
	struct ib_qp *qp = object_of(res, struct ib_qp);
	struct sk_buff *skb = req->reply;
	struct ib_qp_init_attr init_attr;
	struct ib_qp_attr attr;

	/* The tool shows a state out of range as unknown. */
	if (ib_query_qp(qp, &attr, wanted, &init_attr))
		attr = (struct ib_qp_attr){ .qp_state = IB_QPS_ERR + 1 };

	return put_port(req, attr.port_num) ?:
	       nla_put_u8(skb, RDMA_NLDEV_ATTR_RES_TYPE, qp->qp_type) ?:
	       nla_put_u8(skb, RDMA_NLDEV_ATTR_RES_STATE, attr.qp_state) ?:
	       nla_put_u32(skb, RDMA_NLDEV_ATTR_RES_SQ_PSN, attr.sq_psn) ?:
	       put_peer(skb, qp, &attr) ?:
	       put_pd(skb, qp->pd);
}

static int put_address(struct sk_buff *skb, int type, const struct sockaddr_storage *address)
{
	return address->ss_family ? nla_put(skb, type, sizeof(*address), address) : 0;
}

static int describe_cm_id(struct nl_request *req, struct ib_res *res)
{
	struct ib_res_cm_id *entry = container_of(res, struct ib_res_cm_id, res);
	struct sk_buff *skb = req->reply;
	struct ib_res_cm_info info;
	int err;

	memset(&info, 0, sizeof(info));
	entry->describe(entry, &info);

	err = put_port(req, info.port_num) ?:
	      nla_put_u8(skb, RDMA_NLDEV_ATTR_RES_STATE, info.state) ?:
	      nla_put_u32(skb, RDMA_NLDEV_ATTR_RES_PS, info.port_space) ?:
	      put_address(skb, RDMA_NLDEV_ATTR_RES_SRC_ADDR, &info.src) ?:
	      put_address(skb, RDMA_NLDEV_ATTR_RES_DST_ADDR, &info.dst);
	if (err || !info.qp_num)
		return err;
	return nla_put_u32(skb, RDMA_NLDEV_ATTR_RES_LQPN, info.qp_num) ?:
	       nla_put_u8(skb, RDMA_NLDEV_ATTR_RES_TYPE, info.qp_type);
}

static int describe_mr(struct nl_request *req, struct ib_res *res)
{
	struct ib_mr *mr = object_of(res, struct ib_mr);
	struct sk_buff *skb = req->reply;
	int err = nl_put_u64(skb, RDMA_NLDEV_ATTR_RES_MRLEN, mr->length) ?: put_pd(skb, mr->pd);

	if (err || !sees_keys(req))
		return err;
	return nla_put_u32(skb, RDMA_NLDEV_ATTR_RES_LKEY, mr->lkey) ?:
	       nla_put_u32(skb, RDMA_NLDEV_ATTR_RES_RKEY, mr->rkey);
}

/* Finds the first QP from *@id on that receives from @srq. */
static bool next_sharer(const struct ib_srq *srq, unsigned long *id, u32 *qp_num)
{
	struct xarray *qps = &srq->device->core->resources[IB_RES_QP].entries;
	struct ib_res *res;
	bool found = false;

	do {
		/* A listed QP cannot be destroyed while we have the lock. */
		xa_lock(qps);
		res = xa_find(qps, id, ULONG_MAX, XA_PRESENT);
		if (res) {
			found = object_of(res, struct ib_qp)->srq == srq;
			*qp_num = object_of(res, struct ib_qp)->qp_num;
		}
		xa_unlock(qps);
		++*id;
		cond_resched();
	} while (res && !found);
	return found;
}

/* The tool hides an SRQ that lacks this table. */
static int put_sharers(struct sk_buff *skb, const struct ib_srq *srq)
{
	struct nlattr *entry, *table = nla_nest_start_noflag(skb, RDMA_NLDEV_ATTR_RES_QP);
	int left = min(atomic_read(&srq->usecnt), MAX_SHARERS);
	unsigned long id = 0;
	u32 qp_num;

	if (!table)
		return -EMSGSIZE;

	while (left-- && next_sharer(srq, &id, &qp_num)) {
		entry = nla_nest_start_noflag(skb, RDMA_NLDEV_ATTR_RES_QP_ENTRY);
		if (!entry || nla_put_u32(skb, RDMA_NLDEV_ATTR_RES_LQPN, qp_num))
			return -EMSGSIZE;
		nla_nest_end(skb, entry);
	}
	nla_nest_end(skb, table);
	return 0;
}

static int describe_srq(struct nl_request *req, struct ib_res *res)
{
	struct ib_srq *srq = object_of(res, struct ib_srq);

	return nla_put_u8(req->reply, RDMA_NLDEV_ATTR_RES_TYPE, srq->srq_type) ?:
	       put_pd(req->reply, srq->pd) ?:
	       put_sharers(req->reply, srq);
}

#define KIND(NAME, label, number, function) {						\
	label, RDMA_NLDEV_CMD_RES_##NAME##_GET, RDMA_NLDEV_ATTR_RES_##NAME,		\
	RDMA_NLDEV_ATTR_RES_##NAME##_ENTRY, RDMA_NLDEV_ATTR_RES_##number, function	\
}

static const struct kind {
	const char *name;
	unsigned int command;
	int table_attr;
	int entry_attr;
	int number_attr;
	int (*describe)(struct nl_request *req, struct ib_res *res);
} kinds[IB_RES_KINDS] = {
	[IB_RES_PD] = KIND(PD, "pd", PDN, describe_pd),
	[IB_RES_CQ] = KIND(CQ, "cq", CQN, describe_cq),
	[IB_RES_QP] = KIND(QP, "qp", LQPN, describe_qp),
	[IB_RES_CM_ID] = KIND(CM_ID, "cm_id", CM_IDN, describe_cm_id),
	[IB_RES_MR] = KIND(MR, "mr", MRN, describe_mr),
	[IB_RES_CTX] = KIND(CTX, "ctx", CTXN, NULL),
	[IB_RES_SRQ] = KIND(SRQ, "srq", SRQN, describe_srq),
};

static enum ib_res_kind kind_of(const struct nl_request *req)
{
	enum ib_res_kind kind = 0;

	while (kinds[kind].command != req->command)
		kind++;
	return kind;
}

/* Users know a QP by its QP number, and anything else by its place in the table. */
static u32 number_of(enum ib_res_kind kind, struct ib_res *res)
{
	return kind == IB_RES_QP ? object_of(res, struct ib_qp)->qp_num : res->id;
}

static int put_module_name(struct sk_buff *skb, unsigned long address)
{
	char *symbol = kasprintf(GFP_KERNEL, "%ps", (void *)address);
	char *name;
	int err;

	if (!symbol)
		return -ENOMEM;

	/* It reads "function [module]". */
	name = strchr(symbol, '[');
	if (name)
		*strchrnul(++name, ']') = '\0';
	err = nla_put_string(skb, RDMA_NLDEV_ATTR_RES_KERN_NAME, name ?: "kernel");
	kfree(symbol);
	return err;
}

/* A reader in a PID namespace sees only the objects of its own processes. */
static int put_owner(struct sk_buff *skb, const struct ib_res_owner *owner)
{
	bool sees_all = task_active_pid_ns(current) == &init_pid_ns;
	pid_t pid = owner->tgid;

	if (!pid)
		return sees_all ? put_module_name(skb, owner->caller) : SKIP;

	if (!sees_all) {
		rcu_read_lock();
		pid = pid_vnr(find_pid_ns(pid, &init_pid_ns));
		rcu_read_unlock();
	}
	return pid ? nla_put_u32(skb, RDMA_NLDEV_ATTR_RES_PID, pid) : SKIP;
}

struct search {
	struct nl_request *req;
	enum ib_res_kind kind;
	u32 number;			/* of the one that is wanted */
	int found;
};

static int describe(struct search *search, struct ib_res *res)
{
	const struct kind *kind = &kinds[search->kind];
	struct sk_buff *skb = search->req->reply;
	int err = put_owner(skb, &res->owner) ?:
		  nla_put_u32(skb, kind->number_attr, number_of(search->kind, res));

	if (!err && kind->describe)
		err = kind->describe(search->req, res);
	if (!err)
		search->found++;
	return err;
}

static int append_entry(struct ib_res *res, void *arg)
{
	struct search *search = arg;
	struct sk_buff *skb = search->req->reply;
	struct nlattr *entry = nla_nest_start_noflag(skb, kinds[search->kind].entry_attr);
	int err;

	if (!entry)
		return -EMSGSIZE;

	err = describe(search, res);
	if (err)
		nla_nest_cancel(skb, entry);
	else
		nla_nest_end(skb, entry);
	return err == SKIP ? 0 : err;
}

/* Fills a message from *@cursor on. Returns the number of entries, or an error. */
int nl_list_resources(struct nl_request *req, unsigned long *cursor)
{
	struct search search = { .req = req, .kind = kind_of(req) };
	struct nlattr *table;
	int err;

	if (nl_put_device_name(req))
		return -EMSGSIZE;

	table = nla_nest_start_noflag(req->reply, kinds[search.kind].table_attr);
	if (!table)
		return -EMSGSIZE;

	err = ib_res_walk(req->device, search.kind, cursor, append_entry, &search);
	nla_nest_end(req->reply, table);
	return search.found ?: err;
}

static int describe_if_wanted(struct ib_res *res, void *arg)
{
	struct search *search = arg;

	if (number_of(search->kind, res) != search->number)
		return 0;
	return describe(search, res) ?: SKIP;
}

int nl_get_resource(struct nl_request *req)
{
	struct search search = { .req = req, .kind = kind_of(req) };
	const struct nlattr *number = req->attrs[kinds[search.kind].number_attr];
	unsigned long cursor;
	int err;

	if (!number)
		return -EINVAL;

	search.number = nla_get_u32(number);
	cursor = search.kind == IB_RES_QP ? 0 : search.number;
	err = nl_put_device_name(req) ?:
	      ib_res_walk(req->device, search.kind, &cursor, describe_if_wanted, &search);
	if (err < 0)
		return err;
	return search.found ? 0 : -ENOENT;
}

static int put_total(struct nl_request *req, enum ib_res_kind kind)
{
	unsigned long count = READ_ONCE(req->device->core->resources[kind].count);
	struct sk_buff *skb = req->reply;
	struct nlattr *entry = nla_nest_start_noflag(skb, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY);

	if (!entry ||
	    nla_put_string(skb, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME, kinds[kind].name) ||
	    nl_put_u64(skb, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR, count))
		return -EMSGSIZE;

	nla_nest_end(skb, entry);
	return 0;
}

int nl_get_summary(struct nl_request *req)
{
	enum ib_res_kind kind;
	struct nlattr *table;

	if (nl_put_device_name(req))
		return -EMSGSIZE;

	table = nla_nest_start_noflag(req->reply, RDMA_NLDEV_ATTR_RES_SUMMARY);
	if (!table)
		return -EMSGSIZE;

	for (kind = 0; kind < IB_RES_KINDS; kind++)
		if (put_total(req, kind))
			return -EMSGSIZE;
	nla_nest_end(req->reply, table);
	return 0;
}
