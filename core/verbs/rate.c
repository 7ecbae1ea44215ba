// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Link rates. */

#include <rdma/ib_verbs.h>

/* Signalling speeds in kb/s for one lane. */
#define SDR  2500000U
#define FDR 14062500U
#define EDR 25781250U

static const struct {
	u32 lane_kbps;
	u32 multiple;
} rates[] = {
	[IB_RATE_2_5_GBPS]	= { SDR, 1 },
	[IB_RATE_5_GBPS]	= { SDR, 2 },
	[IB_RATE_10_GBPS]	= { SDR, 4 },
	[IB_RATE_20_GBPS]	= { SDR, 8 },
	[IB_RATE_30_GBPS]	= { SDR, 12 },
	[IB_RATE_40_GBPS]	= { SDR, 16 },
	[IB_RATE_60_GBPS]	= { SDR, 24 },
	[IB_RATE_80_GBPS]	= { SDR, 32 },
	[IB_RATE_120_GBPS]	= { SDR, 48 },
	[IB_RATE_14_GBPS]	= { FDR, 1 },
	[IB_RATE_56_GBPS]	= { FDR, 4 },
	[IB_RATE_112_GBPS]	= { FDR, 8 },
	[IB_RATE_168_GBPS]	= { FDR, 12 },
	[IB_RATE_25_GBPS]	= { EDR, 1 },
	[IB_RATE_100_GBPS]	= { EDR, 4 },
	[IB_RATE_200_GBPS]	= { EDR, 8 },
	[IB_RATE_300_GBPS]	= { EDR, 12 },
};

static bool is_known(enum ib_rate rate)
{
	return (unsigned int)rate < ARRAY_SIZE(rates) && rates[rate].multiple;
}

int ib_rate_to_mult(enum ib_rate rate)
{
	return is_known(rate) && rates[rate].lane_kbps == SDR ? rates[rate].multiple : -1;
}
IB_EXPORT(ib_rate_to_mult);

enum ib_rate mult_to_ib_rate(int mult)
{
	enum ib_rate rate;

	for (rate = 0; rate < ARRAY_SIZE(rates); rate++)
		if (rates[rate].lane_kbps == SDR && rates[rate].multiple == mult)
			return rate;
	return IB_RATE_PORT_CURRENT;
}
IB_EXPORT(mult_to_ib_rate);

int ib_rate_to_mbps(enum ib_rate rate)
{
	return is_known(rate) ? rates[rate].lane_kbps * rates[rate].multiple / 1000 : -1;
}
IB_EXPORT(ib_rate_to_mbps);
