// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Writing "CASE ADDRESS SERVER_FD CLIENT_FD" to the parameter "run" runs a case
 * between the two network namespaces that the writer has open, and fails if the
 * case does. Reading it gives that case's report.
 */

#include <linux/inet.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <net/net_namespace.h>

#include "consumer.h"

static const struct test_case {
	const char *name;
	int (*run)(struct pair *pair);
	bool shared_receives;
} cases[] = {
	{ "send",		test_send },
	{ "local_dma_lkey",	test_local_dma_lkey },
	{ "inline",		test_inline },
	{ "srq",		test_srq, .shared_receives = true },
	{ "flush",		test_flush },
	{ "disconnect",		test_disconnect },
	{ "send_not_ram",	test_send_not_ram },
	{ "receive_not_ram",	test_receive_not_ram },
	{ "small_pages",	test_small_pages },
	{ "large_pages",	test_large_pages },
	{ "scatterlist",	test_scatterlist },
	{ "fence",		test_fence },
	{ "local_invalidate",	test_local_invalidate },
	{ "send_invalidate",	test_send_invalidate },
	{ "read_invalidate",	test_read_invalidate },
	{ "region_not_ram",	test_region_not_ram },
	{ "interrupts_off",	test_interrupts_off },
	{ "speed",		measure_speed },
};

/* The module's parameter lock covers these. */
static char report_text[1024];
static size_t report_length;

void report(const char *format, ...)
{
	struct va_format line = { .fmt = format };
	va_list args;

	va_start(args, format);
	line.va = &args;
	report_length += scnprintf(report_text + report_length,
				   sizeof(report_text) - report_length, "%pV\n", &line);
	va_end(args);
}

int trace_step(int err, const char *function, int line)
{
	if (err)
		report("%s:%d: error %d", function, line, err);
	return err;
}

static int run_case(const struct test_case *test, struct pair *pair, const char *address)
{
	int err;

	pair->shared_receives = test->shared_receives;
	err = inet_pton_with_scope(pair->server_net, AF_UNSPEC, address, NULL, &pair->address);
	if (err)
		return step(err);
	err = step(pair_connect(pair)) ?: step(test->run(pair)) ?: step(check_buffers(pair));
	pair_destroy(pair);
	if (!err)
		report("%s passed", test->name);
	return err;
}

static int run_between(const struct test_case *test, const char *address, int server, int client)
{
	struct pair *pair = kzalloc(sizeof(*pair), GFP_KERNEL);
	int err;

	if (!pair)
		return -ENOMEM;
	pair->server_net = get_net_ns_by_fd(server);
	pair->client_net = get_net_ns_by_fd(client);
	err = PTR_ERR_OR_ZERO(pair->server_net) ?: PTR_ERR_OR_ZERO(pair->client_net) ?:
	      run_case(test, pair, address);
	if (!IS_ERR(pair->server_net))
		put_net(pair->server_net);
	if (!IS_ERR(pair->client_net))
		put_net(pair->client_net);
	kfree(pair);
	return err;
}

static int set_run(const char *command, const struct kernel_param *param)
{
	char name[32], address[64];
	int server, client;
	unsigned int i;

	report_length = 0;
	if (sscanf(command, "%31s %63s %d %d", name, address, &server, &client) != 4)
		return -EINVAL;
	for (i = 0; i < ARRAY_SIZE(cases); i++)
		if (!strcmp(cases[i].name, name))
			return run_between(&cases[i], address, server, client);
	return -ENOENT;
}

static int get_run(char *text, const struct kernel_param *param)
{
	memcpy(text, report_text, report_length);
	return report_length;
}

static const struct kernel_param_ops run_ops = { .set = set_run, .get = get_run };
module_param_cb(run, &run_ops, NULL, 0600);

MODULE_DESCRIPTION("Tests of the RDMA API as a kernel consumer sees it");
MODULE_LICENSE("Dual BSD/GPL");
