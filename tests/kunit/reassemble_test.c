// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Finding FPDUs in a stream, however TCP cuts it into buffers. */
#include <kunit/test.h>
#include <linux/prandom.h>

/* The test stands in for the receiver that this calls. */
#include <hw/iwarp/reassemble.c>

#define STREAM_SIZE	SZ_512K
#define MAX_FPDUS	512

struct rig {
	struct siw_reassembly reassembly;
	struct kunit *test;
	struct rnd_state random;
	u8 *stream, *scratch;
	u32 length;
	u32 starts[MAX_FPDUS];
	u32 count, received, stop_at;
};

static u32 below(struct rig *rig, u32 limit)
{
	return prandom_u32_state(&rig->random) % limit;
}

bool siw_receive_fpdu(struct siw_reassembly *reassembly, struct siw_bytes *bytes, u32 size)
{
	struct rig *rig = container_of(reassembly, struct rig, reassembly);
	const u8 *expected = rig->stream + rig->starts[rig->received];
	/* A receiver may stop anywhere. */
	u32 wanted = rig->received % 3 ? fpdu_wire_size(size) : below(rig, size);

	KUNIT_EXPECT_EQ(rig->test, size, 2 + (expected[0] << 8 | expected[1]));
	siw_bytes_read(bytes, rig->scratch, wanted);
	KUNIT_EXPECT_EQ(rig->test, memcmp(rig->scratch, expected, wanted), 0);
	return ++rig->received != rig->stop_at;
}

static void add_fpdu(struct rig *rig, u16 length)
{
	rig->starts[rig->count++] = rig->length;
	rig->stream[rig->length] = length >> 8;
	rig->stream[rig->length + 1] = length;
	rig->length += fpdu_wire_size(2 + length);
}

/* @length bytes in a head and in fragments, which may adjoin. */
static struct sk_buff *make_piece(struct rig *rig, const u8 *data, u32 length)
{
	u32 head = below(rig, 2) ? below(rig, min(length, 2000U) + 1) : 0;
	struct sk_buff *skb = alloc_skb(head, GFP_KERNEL);
	struct page *page = alloc_pages(GFP_KERNEL | __GFP_COMP, get_order(SZ_128K));
	u32 at = 0;
	int i;

	KUNIT_ASSERT_TRUE(rig->test, skb && page);
	skb_put_data(skb, data, head);
	for (i = 0; skb->len < length; i++) {
		u32 left = length - skb->len;
		u32 size = i == MAX_SKB_FRAGS - 1 ? left : 1 + below(rig, left);

		at += below(rig, 2) * 64;
		memcpy(page_address(page) + at, data + skb->len, size);
		get_page(page);
		skb_add_rx_frag(skb, i, page, at, size, size);
		at += size;
	}
	put_page(page);
	return skb;
}

/* Sometimes with a list of further buffers, as GRO makes. */
static struct sk_buff *make_skb(struct rig *rig, const u8 *data, u32 length)
{
	struct sk_buff *skb = make_piece(rig, data, below(rig, 3) ? length : below(rig, length));
	struct sk_buff **link = &skb_shinfo(skb)->frag_list;

	for (; skb->len < length; link = &(*link)->next) {
		*link = make_piece(rig, data + skb->len, 1 + below(rig, length - skb->len));
		skb->data_len += (*link)->len;
		skb->truesize += (*link)->truesize;
		skb->len += (*link)->len;
	}
	return skb;
}

/* A buffer may begin with bytes that were already taken, as after a retransmission. */
static int feed(struct rig *rig, u32 at, u32 length)
{
	u32 overlap = below(rig, 4) ? 0 : below(rig, min(at, 100U) + 1);
	struct sk_buff *skb = make_skb(rig, rig->stream + at - overlap, overlap + length);
	int taken = siw_reassemble(&rig->reassembly, skb, overlap);

	consume_skb(skb);
	return taken;
}

static void feed_all(struct rig *rig, u32 largest)
{
	u32 at, length;

	rig->received = 0;
	for (at = 0; at < rig->length; at += length) {
		length = 1 + below(rig, min(largest, rig->length - at));
		KUNIT_ASSERT_EQ(rig->test, feed(rig, at, length), length);
	}
	KUNIT_EXPECT_EQ(rig->test, rig->received, rig->count);
	KUNIT_EXPECT_EQ(rig->test, rig->reassembly.held, 0);
	KUNIT_EXPECT_NULL(rig->test, rig->reassembly.first);
}

static void small_fpdus_survive_any_cut(struct kunit *test)
{
	struct rig *rig = test->priv;
	u32 length;

	for (length = 0; length < 40; length++)
		add_fpdu(rig, length);
	feed_all(rig, 1);
	feed_all(rig, 30);
	feed_all(rig, 1448);
}

static void large_fpdus_survive_any_cut(struct kunit *test)
{
	struct rig *rig = test->priv;

	add_fpdu(rig, U16_MAX);
	while (rig->length < STREAM_SIZE - SZ_128K)
		add_fpdu(rig, below(rig, below(rig, 2) ? SZ_64K : 200));
	feed_all(rig, 3000);
	feed_all(rig, 20000);
	feed_all(rig, SZ_64K);
}

static void a_trickle_pins_little_memory(struct kunit *test)
{
	struct rig *rig = test->priv;
	u32 at, pinned = 0;
	struct sk_buff *skb;

	add_fpdu(rig, U16_MAX);
	for (at = 0; at < 20000; at += 40)
		KUNIT_ASSERT_EQ(test, feed(rig, at, 40), 40);
	KUNIT_EXPECT_EQ(test, rig->received, 0);
	KUNIT_EXPECT_EQ(test, rig->reassembly.held, at);
	for (skb = rig->reassembly.first; skb; skb = skb->next)
		pinned += skb->truesize;
	KUNIT_EXPECT_LT(test, pinned, 2 * at);
}

static void nothing_follows_a_refused_fpdu(struct kunit *test)
{
	struct rig *rig = test->priv;

	while (rig->count < 5)
		add_fpdu(rig, 100);
	rig->stop_at = 2;
	KUNIT_EXPECT_EQ(test, feed(rig, 0, rig->length), -EPROTO);
	KUNIT_EXPECT_EQ(test, rig->received, 2);
}

static int rig_init(struct kunit *test)
{
	struct rig *rig = kunit_kzalloc(test, sizeof(*rig), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, rig);
	test->priv = rig;
	rig->test = test;
	rig->stream = kunit_kmalloc(test, STREAM_SIZE, GFP_KERNEL);
	rig->scratch = kunit_kmalloc(test, SZ_128K, GFP_KERNEL);
	KUNIT_ASSERT_TRUE(test, rig->stream && rig->scratch);
	prandom_seed_state(&rig->random, 5044);
	prandom_bytes_state(&rig->random, rig->stream, STREAM_SIZE);
	return 0;
}

static void rig_exit(struct kunit *test)
{
	struct rig *rig = test->priv;

	if (rig)
		siw_reassembly_drop(&rig->reassembly);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(small_fpdus_survive_any_cut),
	KUNIT_CASE(large_fpdus_survive_any_cut),
	KUNIT_CASE(a_trickle_pins_little_memory),
	KUNIT_CASE(nothing_follows_a_refused_fpdu),
	{}
};

static struct kunit_suite suite = {
	.name = "siw_reassemble",
	.init = rig_init,
	.exit = rig_exit,
	.test_cases = cases,
};

kunit_test_suite(suite);

MODULE_DESCRIPTION("Keel: KUnit tests of FPDU reassembly");
MODULE_LICENSE("Dual BSD/GPL");
