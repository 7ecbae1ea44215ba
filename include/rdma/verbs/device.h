/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Devices, their drivers and their clients. Part of <rdma/ib_verbs.h>. */
#ifndef KEEL_RDMA_VERBS_DEVICE_H
#define KEEL_RDMA_VERBS_DEVICE_H

#include <linux/device.h>
#include <rdma/verbs/cq.h>
#include <rdma/verbs/device_attr.h>
#include <rdma/verbs/pd.h>
#include <rdma/verbs/qp.h>
#include <rdma/verbs/srq.h>
#include <rdma/verbs/ucontext.h>
#include <rdma/verbs/wr.h>

struct ib_mad;
struct vm_area_struct;

enum ib_process_mad_flags {
	IB_MAD_IGNORE_MKEY	= 1 << 0,
	IB_MAD_IGNORE_BKEY	= 1 << 1,
	IB_MAD_IGNORE_ALL	= IB_MAD_IGNORE_MKEY | IB_MAD_IGNORE_BKEY,
};

enum ib_mad_result {
	IB_MAD_RESULT_FAILURE	= 0,
	IB_MAD_RESULT_SUCCESS	= 1 << 0,
	IB_MAD_RESULT_REPLY	= 1 << 1,	/* send out_mad back */
	IB_MAD_RESULT_CONSUMED	= 1 << 2,	/* show it to no agent */
};

enum ib_driver_flags {
	IB_DRIVER_IWARP_IPV6	= 1 << 0,	/* the iw_cm methods take IPv6 addresses */
};

/*
 * The driver fills this in between ib_alloc_device() and ib_register_device().
 *
 * A method that creates an object allocates it and sets the fields marked as
 * the driver's; the core sets the rest after the method returns. For kernel
 * callers, context and udata are NULL. Methods without a udata argument have
 * ib_current_udata().
 */
struct ib_device {
	/* The data path. Any context, except for doorbell. */
	int (*post_send)(struct ib_qp *qp, struct ib_send_wr *send_wr,
			 struct ib_send_wr **bad_send_wr);
	int (*post_recv)(struct ib_qp *qp, struct ib_recv_wr *recv_wr,
			 struct ib_recv_wr **bad_recv_wr);
	int (*post_srq_recv)(struct ib_srq *srq, struct ib_recv_wr *recv_wr,
			     struct ib_recv_wr **bad_recv_wr);
	int (*poll_cq)(struct ib_cq *cq, int num_entries, struct ib_wc *wc);
	int (*req_notify_cq)(struct ib_cq *cq, enum ib_cq_notify_flags flags);
	/* User space has queued sends in shared memory. May sleep. */
	int (*doorbell)(struct ib_qp *qp);
	struct ib_dma_mapping_ops *dma_ops;	/* NULL to use the DMA API on dma_device */
	struct device *dma_device;

	char name[IB_DEVICE_NAME_MAX];		/* an administrator may change it */
	char node_desc[IB_DEVICE_NODE_DESC_MAX];
	struct module *owner;
	struct iw_cm_verbs *iwcm;
	__be64 node_guid;
	u64 uverbs_cmd_mask;			/* bit N allows user command N */
	u64 driver_flags;			/* enum ib_driver_flags */
	u32 driver_id;				/* enum rdma_driver_id */
	u32 index;				/* set by the core; names it on netlink */
	u32 local_dma_lkey;
	int uverbs_abi_ver;
	int num_comp_vectors;
	u8 node_type;
	u8 phys_port_cnt;

	/* Statistics of each port: get_counters gives one value for each name. */
	unsigned int num_counters;
	const char *const *counter_names;
	void (*get_counters)(struct ib_device *device, u8 port_num, u64 *values);
	int (*get_protocol_stats)(struct ib_device *device, union rdma_protocol_stats *stats);

	int (*query_device)(struct ib_device *device, struct ib_device_attr *device_attr);
	int (*modify_device)(struct ib_device *device, int device_modify_mask,
			     struct ib_device_modify *device_modify);
	int (*query_port)(struct ib_device *device, u8 port_num, struct ib_port_attr *port_attr);
	int (*modify_port)(struct ib_device *device, u8 port_num, int port_modify_mask,
			   struct ib_port_modify *port_modify);
	enum rdma_link_layer (*get_link_layer)(struct ib_device *device, u8 port_num);
	int (*query_gid)(struct ib_device *device, u8 port_num, int index, union ib_gid *gid);
	/* Amends @attr, which comes with the port's own type and netdev. */
	int (*query_gid_attr)(struct ib_device *device, u8 port_num, int index,
			      struct ib_gid_attr *attr);
	int (*query_pkey)(struct ib_device *device, u8 port_num, u16 index, u16 *pkey);
	int (*process_mad)(struct ib_device *device, int process_mad_flags, u8 port_num,
			   struct ib_wc *in_wc, struct ib_grh *in_grh, struct ib_mad *in_mad,
			   struct ib_mad *out_mad);

	struct ib_ucontext *(*alloc_ucontext)(struct ib_device *device, struct ib_udata *udata);
	int (*dealloc_ucontext)(struct ib_ucontext *context);
	int (*mmap)(struct ib_ucontext *context, struct vm_area_struct *vma);

	struct ib_pd *(*alloc_pd)(struct ib_device *device, struct ib_ucontext *context,
				  struct ib_udata *udata);
	int (*dealloc_pd)(struct ib_pd *pd);
	struct ib_xrcd *(*alloc_xrcd)(struct ib_device *device, struct ib_ucontext *context,
				      struct ib_udata *udata);
	int (*dealloc_xrcd)(struct ib_xrcd *xrcd);

	struct ib_ah *(*create_ah)(struct ib_pd *pd, struct ib_ah_attr *ah_attr);
	int (*modify_ah)(struct ib_ah *ah, struct ib_ah_attr *ah_attr);
	int (*query_ah)(struct ib_ah *ah, struct ib_ah_attr *ah_attr);
	int (*destroy_ah)(struct ib_ah *ah);

	struct ib_cq *(*create_cq)(struct ib_device *device, int cqe, int comp_vector,
				   struct ib_ucontext *context, struct ib_udata *udata);
	int (*modify_cq)(struct ib_cq *cq, u16 cq_count, u16 cq_period);
	int (*resize_cq)(struct ib_cq *cq, int cqe, struct ib_udata *udata);
	int (*peek_cq)(struct ib_cq *cq, int wc_cnt);
	int (*req_ncomp_notif)(struct ib_cq *cq, int wc_cnt);
	int (*destroy_cq)(struct ib_cq *cq);

	struct ib_srq *(*create_srq)(struct ib_pd *pd, struct ib_srq_init_attr *srq_init_attr,
				     struct ib_udata *udata);
	int (*modify_srq)(struct ib_srq *srq, struct ib_srq_attr *srq_attr,
			  enum ib_srq_attr_mask srq_attr_mask, struct ib_udata *udata);
	int (*query_srq)(struct ib_srq *srq, struct ib_srq_attr *srq_attr);
	int (*destroy_srq)(struct ib_srq *srq);

	struct ib_qp *(*create_qp)(struct ib_pd *pd, struct ib_qp_init_attr *qp_init_attr,
				   struct ib_udata *udata);
	int (*modify_qp)(struct ib_qp *qp, struct ib_qp_attr *qp_attr, int qp_attr_mask,
			 struct ib_udata *udata);
	int (*query_qp)(struct ib_qp *qp, struct ib_qp_attr *qp_attr, int qp_attr_mask,
			struct ib_qp_init_attr *qp_init_attr);
	int (*destroy_qp)(struct ib_qp *qp);
	/* iwcm->get_qp and iwcm->add_ref in one step. NULL if there is no such QP. */
	struct ib_qp *(*hold_qp)(struct ib_device *device, u32 qpn);
	int (*attach_mcast)(struct ib_qp *qp, union ib_gid *gid, u16 lid);
	int (*detach_mcast)(struct ib_qp *qp, union ib_gid *gid, u16 lid);

	struct ib_mr *(*get_dma_mr)(struct ib_pd *pd, int mr_access_flags);
	struct ib_mr *(*reg_user_mr)(struct ib_pd *pd, u64 start, u64 length, u64 virt_addr,
				     int mr_access_flags, struct ib_udata *udata);
	struct ib_mr *(*reg_phys_mr)(struct ib_pd *pd, struct ib_phys_buf *phys_buf_array,
				     int num_phys_buf, int mr_access_flags, u64 *iova_start);
	int (*rereg_phys_mr)(struct ib_mr *mr, int mr_rereg_mask, struct ib_pd *pd,
			     struct ib_phys_buf *phys_buf_array, int num_phys_buf,
			     int mr_access_flags, u64 *iova_start);
	int (*query_mr)(struct ib_mr *mr, struct ib_mr_attr *mr_attr);
	int (*dereg_mr)(struct ib_mr *mr);
	struct ib_mr *(*alloc_fast_reg_mr)(struct ib_pd *pd, int max_page_list_len);
	struct ib_fast_reg_page_list *(*alloc_fast_reg_page_list)(struct ib_device *device,
								  int page_list_len);
	void (*free_fast_reg_page_list)(struct ib_fast_reg_page_list *page_list);

	struct ib_mw *(*alloc_mw)(struct ib_pd *pd);
	struct ib_mw *(*alloc_mw_type2)(struct ib_pd *pd);
	int (*bind_mw)(struct ib_qp *qp, struct ib_mw *mw, struct ib_mw_bind *mw_bind);
	int (*dealloc_mw)(struct ib_mw *mw);

	struct ib_fmr *(*alloc_fmr)(struct ib_pd *pd, int mr_access_flags,
				    struct ib_fmr_attr *fmr_attr);
	int (*map_phys_fmr)(struct ib_fmr *fmr, u64 *page_list, int list_len, u64 iova);
	int (*unmap_fmr)(struct list_head *fmr_list);
	int (*dealloc_fmr)(struct ib_fmr *fmr);

	u64 reserved[32];
	struct ib_device_core *core;

	/*
	 * Last, because its size varies between kernels. Its parent defaults to
	 * dma_device. get_device() keeps the whole allocation readable.
	 */
	struct device dev;
};

/* A consumer that wants to hear of every device. Both callbacks may sleep, or be NULL. */
struct ib_client {
	const char *name;
	void (*add)(struct ib_device *device);
	void (*remove)(struct ib_device *device);	/* must free all it has on @device */
	u64 reserved[4];
	struct ib_core_room core;
};

/**
 * rdma_start_port() - Number of a device's first port
 * @device: the device
 *
 * Return: 0 for a switch, which has only its management port, and otherwise 1.
 */
static inline u8 rdma_start_port(const struct ib_device *device)
{
	return device->node_type != RDMA_NODE_IB_SWITCH;
}

/**
 * rdma_end_port() - Number of a device's last port
 * @device: the device
 *
 * Return: the number, which is 0 for a switch.
 */
static inline u8 rdma_end_port(const struct ib_device *device)
{
	return rdma_start_port(device) ? device->phys_port_cnt : 0;
}

/**
 * rdma_is_port_valid() - Check a port number
 * @device: the device
 * @port: the number
 *
 * Return: whether the device has that port.
 */
static inline bool rdma_is_port_valid(const struct ib_device *device, unsigned int port)
{
	return port >= rdma_start_port(device) && port <= rdma_end_port(device);
}

/**
 * ib_alloc_device() - Allocate a device
 * @size: of the driver's structure, which starts with a &struct ib_device
 *
 * Context: May sleep.
 * Return: the structure, zeroed, for ib_dealloc_device(); or NULL.
 */
struct ib_device *ib_alloc_device(size_t size);

/**
 * ib_dealloc_device() - Give up a device that is not registered
 * @device: the device, which is freed once no get_device() holds it
 *
 * Context: May sleep.
 */
void ib_dealloc_device(struct ib_device *device);

/**
 * ib_register_device() - Publish a device and offer it to every client
 * @device: ready for use; a "%d" in its name becomes the lowest free number
 * @port_callback: called with each port's sysfs directory, or NULL
 *
 * Context: May sleep. Not under RTNL, nor from a client's callback.
 * Return: 0; -EINVAL for a bad name or a missing mandatory method, which the
 * log names; -EEXIST if the name is taken; -ENOMEM; or the error of a query or
 * of @port_callback.
 */
int ib_register_device(struct ib_device *device,
		       int (*port_callback)(struct ib_device *, u8, struct kobject *));

/**
 * ib_unregister_device() - Withdraw a device
 * @device: a registered device, which must keep working until this returns
 *
 * Clients lose it in the reverse order of their registration.
 *
 * Context: May sleep. Not under RTNL, nor from a client's callback.
 */
void ib_unregister_device(struct ib_device *device);

/**
 * ib_register_client() - Be offered every device, present and future
 * @client: in use until it is unregistered
 *
 * Context: May sleep. Not under RTNL, nor from a client's callback.
 * Return: 0 or -ENOMEM.
 */
int ib_register_client(struct ib_client *client);

/**
 * ib_unregister_client() - Give back every device
 * @client: the client, whose remove callback runs for each before this returns
 *
 * Context: May sleep. Not under RTNL, nor from a client's callback.
 */
void ib_unregister_client(struct ib_client *client);

/**
 * ib_set_client_data() - Remember a pointer for a client and device
 * @device: a device between the start of add and the end of remove
 * @client: the client
 * @data: the pointer
 *
 * Context: Any.
 */
void ib_set_client_data(struct ib_device *device, struct ib_client *client, void *data);

/**
 * ib_get_client_data() - Recall what ib_set_client_data() stored
 * @device: the device
 * @client: the client
 *
 * Context: Any.
 * Return: the pointer, or NULL if none was set or the client has lost the device.
 */
void *ib_get_client_data(struct ib_device *device, struct ib_client *client);

#endif /* KEEL_RDMA_VERBS_DEVICE_H */
