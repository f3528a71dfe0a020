#include "core/frames/pending.h"

#include <string.h>

#include "tests/unit/core/draw.h"

#define TID 7

static struct pending pending;

static void begin(uint32_t batches)
{
	memset(&pending, 0, sizeof(pending));
	pending_restart(&pending, &(struct present){ .batches = batches, .gpu_timing = true });
}

static struct frame *end_frame(int64_t at_ns, uint32_t batches)
{
	return pending_end_frame(&pending, &(struct present){ .at_ns = at_ns, .batches = batches, .gpu_timing = true });
}

static void add_batch(uint32_t number, int64_t start_ns, int64_t end_ns)
{
	pending_add_batch(&pending, &(struct gpu_batch){ .number = number, .start_ns = start_ns, .end_ns = end_ns });
}

static struct work_mark mark_in(size_t index, int32_t tid, enum call_kind kind)
{
	for (const struct call_totals *totals = pending_frame(&pending, index)->totals; totals; totals = totals->next)
		if (totals->tid == tid && totals->kind == kind)
			return totals->mark;
	return (struct work_mark){ 0 };
}

TEST(gpu_time_is_the_union_of_the_frames_own_batches)
{
	begin(0);

	const struct frame *first = end_frame(100, 4), *second = end_frame(200, 5);

	add_batch(4, 150, 160);
	add_batch(5, 110, 190);
	add_batch(2, 30, 70);
	add_batch(3, 35, 40);
	add_batch(1, 10, 50);
	assert_int_equal(pending_gpu_ns(&pending, first), 70);
	pending_drop_oldest(&pending);
	assert_int_equal(pending_gpu_ns(&pending, second), 80);
}

TEST(a_missing_batch_makes_gpu_time_absent_for_its_frame_alone)
{
	begin(0);

	const struct frame *first = end_frame(100, 2), *second = end_frame(200, 3);

	add_batch(1, 10, 50);
	add_batch(3, 110, 120);
	assert_int_equal(pending_gpu_ns(&pending, first), ABSENT);
	pending_drop_oldest(&pending);
	add_batch(2, 60, 90);
	assert_int_equal(pending_gpu_ns(&pending, second), 10);
}

TEST(a_frame_timed_only_in_part_has_no_gpu_time)
{
	begin(0);
	assert_int_equal(pending_gpu_ns(&pending, end_frame(100, 0)), 0);
	assert_int_equal(pending_gpu_ns(&pending, pending_end_frame(&pending, &(struct present){ .at_ns = 200 })), ABSENT);
	assert_int_equal(pending_gpu_ns(&pending, end_frame(300, 0)), ABSENT);
}

TEST(batches_that_come_before_their_presents_find_their_frames)
{
	begin(0);
	add_batch(1, 10, 20);
	add_batch(2, 110, 130);
	add_batch(3, 210, 240);
	for (int frame = 1; frame <= 3; frame++)
		assert_int_equal(pending_gpu_ns(&pending, end_frame(100 * frame, frame)), 10 * frame);
}

TEST(a_long_run_wraps_batch_numbers_and_uses_its_room_again)
{
	uint32_t batches = UINT32_MAX - 1000;

	begin(batches);
	for (int64_t at_ns = 0; at_ns < 100 * 2 * PENDING_TOTALS_MAX; at_ns += 100) {
		end_frame(at_ns + 100, batches + 3);
		for (int i = 0; i < 3; i++)
			add_batch(++batches, at_ns + 20 * i, at_ns + 20 * i + 5);
		pending_add_call(&pending, TID, &(struct call){ .start_ns = at_ns, .end_ns = at_ns + 9, .count = 1 }, "vkCall");
		if (pending.count < 3)
			continue;
		assert_int_equal(pending_gpu_ns(&pending, pending_frame(&pending, 0)), 15);
		assert_int_equal(mark_in(0, TID, CALL_SUBMIT).ns, 9);
		pending_drop_oldest(&pending);
	}
}

TEST(a_call_counts_in_the_frame_where_it_ends_less_our_own_time)
{
	const struct call call = { .start_ns = 50, .end_ns = 150, .own_ns = 10, .count = 1, .bytes = 64, .kind = CALL_MAP };

	begin(0);
	end_frame(100, 0);
	end_frame(200, 0);
	pending_add_call(&pending, TID, &call, "vkCall");
	pending_add_call(&pending, TID, &call, "vkCall");
	pending_add_call(&pending, TID + 1, &call, "vkCall");
	assert_int_equal(mark_in(0, TID, CALL_MAP).count, 0);
	assert_int_equal(mark_in(1, TID, CALL_MAP).ns, 180);
	assert_int_equal(mark_in(1, TID, CALL_MAP).longest_ns, 90);
	assert_int_equal(mark_in(1, TID, CALL_MAP).bytes, 128);
	assert_int_equal(mark_in(1, TID + 1, CALL_MAP).count, 1);
}

TEST(sums_are_shared_among_frames_by_time)
{
	const struct call_sums sums = { .kinds[CALL_MAP] = { .count = 1000, .ns = 400 } };

	begin(0);
	end_frame(100, 0);
	end_frame(200, 0);
	pending_add_sums(&pending, TID, &sums, (struct interval){ 50, 250 });
	assert_within(mark_in(0, TID, CALL_MAP).count, 250, 1);
	assert_within(mark_in(1, TID, CALL_MAP).count, 500, 1);
	assert_within(mark_in(2, TID, CALL_MAP).count, 250, 1);
}

TEST(sharing_sums_loses_nothing)
{
	for (int round = 0; round < 200; round++) {
		/* On a coarse clock, quick calls add up to no time at all. */
		const struct work_mark whole = { draw(1, 5000), draw(0, INT32_MAX), round % 2 ? draw(0, 3) : draw(0, MS(9)),
			                             0 };
		struct work_mark found = { 0 };

		begin(0);
		for (int64_t at_ns = draw(1, MS(5)); at_ns < MS(30); at_ns += draw(1, MS(5)))
			end_frame(at_ns, 0);
		pending_add_sums(&pending, TID, &(struct call_sums){ .kinds[CALL_MAP] = whole },
		                 (struct interval){ draw(-MS(5), MS(10)), draw(MS(11), MS(40)) });
		for (size_t index = 0; index <= pending.count; index++) {
			struct work_mark share = mark_in(index, TID, CALL_MAP);

			work_mark_add(&found, &share);
		}
		assert_int_equal(found.count, whole.count);
		assert_int_equal(found.bytes, whole.bytes);
		assert_int_equal(found.ns, whole.ns);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(gpu_time_is_the_union_of_the_frames_own_batches),
		cmocka_unit_test(a_missing_batch_makes_gpu_time_absent_for_its_frame_alone),
		cmocka_unit_test(a_frame_timed_only_in_part_has_no_gpu_time),
		cmocka_unit_test(batches_that_come_before_their_presents_find_their_frames),
		cmocka_unit_test(a_long_run_wraps_batch_numbers_and_uses_its_room_again),
		cmocka_unit_test(a_call_counts_in_the_frame_where_it_ends_less_our_own_time),
		cmocka_unit_test(sums_are_shared_among_frames_by_time),
		cmocka_unit_test(sharing_sums_loses_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
