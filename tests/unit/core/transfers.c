/* Which of a thread's reads and writes are taken for those of files. */
#include "core/input/transfers.h"

#include "tests/unit/unit.h"

#define KERNEL_MS 2

static struct transfers transfers;
static int64_t now_ns;
static bool is_wine;

static int forget(__attribute__((unused)) void **state)
{
	transfers = (struct transfers){ 0 };
	now_ns = 100 * NS_PER_S;
	is_wine = false;
	return 0;
}

/* Returns the counts that are kept, for a sample that finds the thread running. */
static struct kernel_counts kept(struct kernel_counts counts)
{
	now_ns += KERNEL_MS * NS_PER_MS;
	transfers_note(&transfers, (struct blocked_transfer){ 0 }, now_ns);
	transfers_keep_files(&transfers, &counts, KERNEL_MS, is_wine, now_ns);
	return counts;
}

static uint64_t kept_read_bytes(uint64_t reads, uint64_t read_bytes, uint64_t other_writes)
{
	return kept((struct kernel_counts){ .reads = reads,
	                                    .read_bytes = read_bytes,
	                                    .writes = other_writes,
	                                    .written_bytes = 64 * other_writes })
	    .read_bytes;
}

TEST(events_and_messages_are_no_files_however_dense)
{
	assert_int_equal(kept_read_bytes(3000, 24000, 3000), 0);
	assert_int_equal(kept_read_bytes(3000, 24000, 0), 0);
	assert_int_equal(kept_read_bytes(3000, 800, 0), 0);
	assert_int_equal(kept_read_bytes(3000, 192000, 3000), 0);
	assert_int_equal(kept_read_bytes(10, 240, 0), 0);
	transfers_note(&transfers, (struct blocked_transfer){ .asked_bytes = 24 }, now_ns);
	assert_int_equal(kept_read_bytes(3000, 72000, 0), 0);
}

TEST(a_file_that_is_read_field_by_field_is_one)
{
	assert_int_equal(kept_read_bytes(3001, 12004, 0), 12004);
	assert_int_equal(kept_read_bytes(3000, 12000, 0), 12000);
	now_ns += NS_PER_S;
	assert_int_equal(kept_read_bytes(3000, 48000, 2), 48000);
}

TEST(large_reads_are_of_a_file_unless_the_thread_was_just_seen_at_a_stream)
{
	assert_int_equal(kept_read_bytes(10, 40960, 10), 40960);
	transfers_note(&transfers, (struct blocked_transfer){ .asked_bytes = 4096 }, now_ns);
	assert_int_equal(kept_read_bytes(10, 40960, 0), 0);
	assert_int_equal(kept_read_bytes(10, 40960, 0), 0);
	assert_int_equal(kept((struct kernel_counts){ .reads = 1, .read_bytes = 4096, .disk_read_bytes = 4096 }).reads, 1);
	now_ns += NS_PER_S;
	assert_int_equal(kept_read_bytes(10, 40960, 0), 40960);
}

TEST(under_wine_small_files_are_found_among_the_calls_that_open_them)
{
	is_wine = true;
	transfers_note(&transfers, (struct blocked_transfer){ .asked_bytes = 64 }, now_ns);
	assert_int_equal(kept_read_bytes(110, 100 * 64 + 10 * 2048, 100), 10 * 2048);
	assert_int_equal(kept_read_bytes(100, 6400, 100), 0);
	assert_int_equal(kept_read_bytes(2000, 1000 * (64 + 200), 1000), 0);
}

TEST(writes_are_of_a_file_as_far_as_they_made_pages_dirty)
{
	struct kernel_counts counts = { .writes = 20, .written_bytes = 1 << 20 };

	assert_int_equal(kept(counts).written_bytes, 0);
	counts.disk_written_bytes = 4096;
	assert_int_equal(kept(counts).written_bytes, 4096);
	assert_int_equal(kept(counts).writes, 0);
	counts.disk_written_bytes = 1 << 20;
	assert_int_equal(kept(counts).writes, 20);

	/* FUSE makes no page dirty. */
	counts.disk_written_bytes = 0;
	transfers_note(&transfers, (struct blocked_transfer){ .writes_file = true }, now_ns);
	assert_int_equal(kept(counts).written_bytes, 1 << 20);
	assert_int_equal(kept(counts).written_bytes, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(events_and_messages_are_no_files_however_dense, forget),
		cmocka_unit_test_setup(a_file_that_is_read_field_by_field_is_one, forget),
		cmocka_unit_test_setup(large_reads_are_of_a_file_unless_the_thread_was_just_seen_at_a_stream, forget),
		cmocka_unit_test_setup(under_wine_small_files_are_found_among_the_calls_that_open_them, forget),
		cmocka_unit_test_setup(writes_are_of_a_file_as_far_as_they_made_pages_dirty, forget),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
