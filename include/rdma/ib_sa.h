/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Records kept by an InfiniBand subnet administrator, in unpacked form. */
#ifndef IB_SA_H
#define IB_SA_H

#include <rdma/ib_verbs.h>

/* How a query compares a record's MTU, rate or lifetime with the given one. */
enum ib_sa_selector {
	IB_SA_GT	= 0,
	IB_SA_LT	= 1,
	IB_SA_EQ	= 2,
	IB_SA_BEST	= 3,
};

/**
 * struct ib_sa_path_rec - a way from one port to another
 * @service_id: the service that the path is meant for
 * @dgid: GID of the far port
 * @sgid: GID of the near port
 * @dlid: LID of the far port
 * @slid: LID of the near port
 * @raw_traffic: non-zero if the path is for raw packets
 * @flow_label: for the global route header
 * @hop_limit: for the global route header
 * @traffic_class: for the global route header
 * @reversible: non-zero if replies can take the same path
 * @numb_path: in a query, the most paths to return
 * @pkey: the partition
 * @qos_class: quality-of-service class
 * @sl: service level
 * @mtu_selector: &enum ib_sa_selector for @mtu
 * @mtu: &enum ib_mtu
 * @rate_selector: &enum ib_sa_selector for @rate
 * @rate: &enum ib_rate
 * @packet_life_time_selector: &enum ib_sa_selector for @packet_life_time
 * @packet_life_time: a packet lives at most 4.096 us times 2 to this power
 * @preference: rank among the paths of one answer; 0 is the best
 */
struct ib_sa_path_rec {
	__be64 service_id;
	union ib_gid dgid;
	union ib_gid sgid;
	__be16 dlid;
	__be16 slid;
	int raw_traffic;
	__be32 flow_label;
	u8 hop_limit;
	u8 traffic_class;
	int reversible;
	u8 numb_path;
	__be16 pkey;
	__be16 qos_class;
	u8 sl;
	u8 mtu_selector;
	u8 mtu;
	u8 rate_selector;
	u8 rate;
	u8 packet_life_time_selector;
	u8 packet_life_time;
	u8 preference;
	/* private: */
	u64 reserved[3];
};

#endif /* IB_SA_H */
