// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The directories below a device in sysfs: its ports, their tables, and statistics. */

#include <linux/netdevice.h>
#include <rdma/ib_cache.h>

#include "private.h"

struct dir_file {
	struct attribute attr;
	char number[sizeof("4294967295")];
};

/* A directory of read-only files that one function serves, by their position. */
struct dir_spec {
	const char *name;
	unsigned int count;
	const char *const *files;	/* NULL to number them */
	ssize_t (*show)(struct ib_device *device, u8 port, int index, char *buf);
};

struct dir {
	struct kobject kobj;
	struct list_head node;
	struct ib_device *device;
	u8 port;
	ssize_t (*show)(struct ib_device *device, u8 port, int index, char *buf);
	struct dir_file files[];
};

static ssize_t dir_show(struct kobject *kobj, struct attribute *attr, char *buf)
{
	struct dir *dir = container_of(kobj, struct dir, kobj);
	struct dir_file *file = container_of(attr, struct dir_file, attr);

	return dir->show(dir->device, dir->port, file - dir->files, buf);
}

static void dir_release(struct kobject *kobj)
{
	kvfree(container_of(kobj, struct dir, kobj));
}

static const struct sysfs_ops dir_ops = { .show = dir_show };

static const struct kobj_type dir_type = {
	.release = dir_release,
	.sysfs_ops = &dir_ops,
};

static int add_file(struct dir *dir, const struct dir_spec *spec, unsigned int index)
{
	struct dir_file *file = &dir->files[index];

	snprintf(file->number, sizeof(file->number), "%u", index);
	sysfs_attr_init(&file->attr);
	file->attr.name = spec->files ? spec->files[index] : file->number;
	file->attr.mode = 0444;
	return sysfs_create_file(&dir->kobj, &file->attr);
}

/* Passes on an error in @parent. What a failure leaves is for ib_sysfs_remove_dirs(). */
static struct kobject *add_dir(struct ib_device *device, u8 port, struct kobject *parent,
			       const struct dir_spec *spec)
{
	struct dir *dir;
	unsigned int i;
	int err;

	if (IS_ERR(parent))
		return parent;

	dir = kvzalloc(struct_size(dir, files, spec->count), GFP_KERNEL);
	if (!dir)
		return ERR_PTR(-ENOMEM);

	dir->device = device;
	dir->port = port;
	dir->show = spec->show;
	err = kobject_init_and_add(&dir->kobj, &dir_type, parent, "%s", spec->name);
	if (err) {
		kobject_put(&dir->kobj);
		return ERR_PTR(err);
	}
	list_add(&dir->node, &device->core->sysfs_dirs);

	for (i = 0; i < spec->count && !err; i++)
		err = add_file(dir, spec, i);
	return err ? ERR_PTR(err) : &dir->kobj;
}

static int add_leaves(struct ib_device *device, u8 port, struct kobject *parent,
		      const struct dir_spec *specs, size_t count)
{
	int err = PTR_ERR_OR_ZERO(parent);

	for (; count && !err; count--, specs++)
		if (specs->count)
			err = PTR_ERR_OR_ZERO(add_dir(device, port, parent, specs));
	return err;
}

enum port_file {
	PORT_STATE,
	PORT_PHYS_STATE,
	PORT_LID,
	PORT_LMC,
	PORT_SM_LID,
	PORT_SM_SL,
	PORT_CAP_MASK,
	PORT_RATE,
	PORT_LINK_LAYER,
};

static const char *const port_files[] = {
	[PORT_STATE] = "state",
	[PORT_PHYS_STATE] = "phys_state",
	[PORT_LID] = "lid",
	[PORT_LMC] = "lid_mask_count",
	[PORT_SM_LID] = "sm_lid",
	[PORT_SM_SL] = "sm_sl",
	[PORT_CAP_MASK] = "cap_mask",
	[PORT_RATE] = "rate",
	[PORT_LINK_LAYER] = "link_layer",
};

static const char *const state_names[] = {
	"NOP", "DOWN", "INIT", "ARMED", "ACTIVE", "ACTIVE_DEFER",
};

static const char *const phys_state_names[] = {
	"<unknown>", "Sleep", "Polling", "Disabled", "PortConfigurationTraining", "LinkUp",
	"LinkErrorRecovery", "Phy Test",
};

/* The first name also stands for values past the last. */
static ssize_t emit_named(char *buf, unsigned int value, const char *const *names, size_t count)
{
	return sysfs_emit(buf, "%u: %s\n", value, names[value < count ? value : 0]);
}

static ssize_t emit_rate(char *buf, const struct ib_port_attr *attr)
{
	/* By bit number in enum ib_port_speed; tenths of Gb/s on each lane. */
	static const struct {
		const char *name;
		unsigned int tenths;
	} speeds[] = {
		{ "SDR", 25 }, { "DDR", 50 }, { "QDR", 100 }, { "FDR10", 100 }, { "FDR", 140 },
		{ "EDR", 250 },
	};
	unsigned int speed = fls(attr->active_speed ?: IB_SPEED_SDR) - 1;
	int lanes = ib_width_enum_to_int(attr->active_width ?: IB_WIDTH_1X);
	unsigned int tenths;

	if (speed >= ARRAY_SIZE(speeds) || lanes < 0)
		return -EINVAL;

	tenths = speeds[speed].tenths * lanes;
	return sysfs_emit(buf, "%u%s Gb/sec (%dX %s)\n", tenths / 10, tenths % 10 ? ".5" : "",
			  lanes, speeds[speed].name);
}

static ssize_t show_port(struct ib_device *device, u8 port, int index, char *buf)
{
	struct ib_port_attr attr;
	int err = ib_query_port(device, port, &attr);

	if (err)
		return err;

	switch ((enum port_file)index) {
	case PORT_STATE:
		return emit_named(buf, attr.state, state_names, ARRAY_SIZE(state_names));
	case PORT_PHYS_STATE:
		return emit_named(buf, attr.phys_state, phys_state_names,
				  ARRAY_SIZE(phys_state_names));
	case PORT_LID:
		return sysfs_emit(buf, "0x%x\n", attr.lid);
	case PORT_LMC:
		return sysfs_emit(buf, "%u\n", attr.lmc);
	case PORT_SM_LID:
		return sysfs_emit(buf, "0x%x\n", attr.sm_lid);
	case PORT_SM_SL:
		return sysfs_emit(buf, "%u\n", attr.sm_sl);
	case PORT_CAP_MASK:
		return sysfs_emit(buf, "0x%08x\n", attr.port_cap_flags);
	case PORT_RATE:
		return emit_rate(buf, &attr);
	case PORT_LINK_LAYER:
		return sysfs_emit(buf, "%s\n",
				  ib_port_is_ethernet(device, port) ? "Ethernet" : "InfiniBand");
	}
	return -EINVAL;
}

static ssize_t show_pkey(struct ib_device *device, u8 port, int index, char *buf)
{
	u16 pkey;

	return ib_get_cached_pkey(device, port, index, &pkey) ?: sysfs_emit(buf, "0x%04x\n", pkey);
}

static ssize_t show_gid(struct ib_device *device, u8 port, int index, char *buf)
{
	union ib_gid gid;

	return ib_get_cached_gid(device, port, index, &gid) ?: sysfs_emit(buf, "%pI6\n", gid.raw);
}

/* libibverbs takes EINVAL, and no other error, to mean an empty slot. */
static ssize_t show_gid_type(struct ib_device *device, u8 port, int index, char *buf)
{
	struct ib_gid_attr attr;
	union ib_gid gid;

	if (ib_get_cached_gid_attr(device, port, index, &gid, &attr))
		return -EINVAL;
	return sysfs_emit(buf, "%s\n",
			  attr.gid_type == IB_GID_TYPE_ROCE_UDP_ENCAP ? "RoCE v2" : "IB/RoCE v1");
}

static ssize_t show_gid_netdev(struct ib_device *device, u8 port, int index, char *buf)
{
	struct ib_gid_attr attr;
	struct net_device *ndev;
	union ib_gid gid;
	ssize_t result;

	if (ib_get_cached_gid_attr(device, port, index, &gid, &attr))
		return -EINVAL;

	rcu_read_lock();
	ndev = ib_netdev_rcu(device, port);
	if (ndev)
		ndev = dev_get_by_index_rcu(dev_net(ndev), attr.ifindex);
	result = ndev ? sysfs_emit(buf, "%s\n", ndev->name) : -EINVAL;
	rcu_read_unlock();
	return result;
}

static ssize_t show_counter(struct ib_device *device, u8 port, int index, char *buf)
{
	u64 *values = ib_read_counters(device, port);
	ssize_t result = values ? sysfs_emit(buf, "%llu\n", values[index]) : -ENOMEM;

	kfree(values);
	return result;
}

/* In the order of struct iw_protocol_stats. */
static const char *const protocol_stat_files[] = {
	"ipInReceives", "ipInHdrErrors", "ipInTooBigErrors", "ipInNoRoutes", "ipInAddrErrors",
	"ipInUnknownProtos", "ipInTruncatedPkts", "ipInDiscards", "ipInDelivers",
	"ipOutForwDatagrams", "ipOutRequests", "ipOutDiscards", "ipOutNoRoutes", "ipReasmTimeout",
	"ipReasmReqds", "ipReasmOKs", "ipReasmFails", "ipFragOKs", "ipFragFails", "ipFragCreates",
	"ipInMcastPkts", "ipOutMcastPkts", "ipInBcastPkts", "ipOutBcastPkts", "tcpRtoAlgorithm",
	"tcpRtoMin", "tcpRtoMax", "tcpMaxConn", "tcpActiveOpens", "tcpPassiveOpens",
	"tcpAttemptFails", "tcpEstabResets", "tcpCurrEstab", "tcpInSegs", "tcpOutSegs",
	"tcpRetransSegs", "tcpInErrs", "tcpOutRsts",
};

static_assert(ARRAY_SIZE(protocol_stat_files) * sizeof(u64) == sizeof(struct iw_protocol_stats));

static ssize_t show_protocol_stat(struct ib_device *device, u8 port, int index, char *buf)
{
	union rdma_protocol_stats stats = { .iw = {} };

	return device->get_protocol_stats(device, &stats) ?:
	       sysfs_emit(buf, "%llu\n", ((u64 *)&stats)[index]);
}

static int add_port(struct ib_device *device, u8 port, struct kobject *ports,
		    int (*port_callback)(struct ib_device *, u8, struct kobject *))
{
	const struct ib_port_cache *sizes = ib_port_cache(device, port);
	char number[sizeof("255")];
	const struct dir_spec self = { number, ARRAY_SIZE(port_files), port_files, show_port };
	const struct dir_spec tables[] = {
		{ "gids", sizes->num_gids, NULL, show_gid },
		{ "pkeys", sizes->num_pkeys, NULL, show_pkey },
		{ "hw_counters", device->get_counters ? device->num_counters : 0,
		  device->counter_names, show_counter },
	};
	const struct dir_spec gid_attrs = { "gid_attrs" };
	const struct dir_spec gid_tables[] = {
		{ "types", sizes->num_gids, NULL, show_gid_type },
		{ "ndevs", sizes->num_gids, NULL, show_gid_netdev },
	};
	struct kobject *dir;
	int err;

	snprintf(number, sizeof(number), "%u", port);
	dir = add_dir(device, port, ports, &self);
	err = add_leaves(device, port, dir, tables, ARRAY_SIZE(tables)) ?:
	      add_leaves(device, port, add_dir(device, port, dir, &gid_attrs), gid_tables,
			 ARRAY_SIZE(gid_tables));
	if (!err && port_callback)
		err = port_callback(device, port, dir);
	return err;
}

int ib_sysfs_add_dirs(struct ib_device *device,
		      int (*port_callback)(struct ib_device *, u8, struct kobject *))
{
	static const struct dir_spec ports_spec = { "ports" };
	static const struct dir_spec stats_spec = {
		"proto_stats", ARRAY_SIZE(protocol_stat_files), protocol_stat_files,
		show_protocol_stat
	};
	struct kobject *ports = add_dir(device, 0, &device->dev.kobj, &ports_spec);
	unsigned int port;
	int err = 0;

	for (port = rdma_start_port(device); port <= rdma_end_port(device); port++)
		err = err ?: add_port(device, port, ports, port_callback);

	if (!err && device->node_type == RDMA_NODE_RNIC && device->get_protocol_stats)
		err = add_leaves(device, 0, &device->dev.kobj, &stats_spec, 1);
	if (err)
		ib_sysfs_remove_dirs(device);
	return err;
}

void ib_sysfs_remove_dirs(struct ib_device *device)
{
	struct dir *dir, *next;

	list_for_each_entry_safe(dir, next, &device->core->sysfs_dirs, node) {
		list_del(&dir->node);
		kobject_del(&dir->kobj);
		kobject_put(&dir->kobj);
	}
}
