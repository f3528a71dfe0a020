#include "core/frames/window_choice.h"

#include "tests/unit/core/draw.h"

/* Each window's number is also its size. */
enum {
	NO_WINDOW,
	SMALL,
	LARGE
};

static enum window_verdict offer(struct window_choice *follow, double at_ms, uint64_t window, uint64_t focused)
{
	return window_choice_add_present(
		follow, &(struct present){ .at_ns = MS(at_ms), .window = window, .pixels = window }, focused);
}

TEST(without_focus_the_largest_window_is_followed)
{
	struct window_choice follow = { 0 };

	assert_int_equal(offer(&follow, 10, SMALL, NO_WINDOW), WINDOW_RESTART);
	assert_int_equal(offer(&follow, 11, LARGE, NO_WINDOW), WINDOW_RESTART);
	for (int at_ms = 20; at_ms < 10000; at_ms += 10) {
		assert_int_equal(offer(&follow, at_ms, SMALL, NO_WINDOW), WINDOW_IGNORE);
		assert_int_equal(offer(&follow, at_ms + 1, LARGE, NO_WINDOW), WINDOW_FRAME);
	}
}

TEST(the_focus_beats_size_and_no_frame_spans_a_change)
{
	struct window_choice follow = { 0 };

	offer(&follow, 10, LARGE, LARGE);
	assert_int_equal(offer(&follow, 20, SMALL, SMALL), WINDOW_RESTART);
	assert_int_equal(offer(&follow, 21, LARGE, SMALL), WINDOW_IGNORE);
	assert_int_equal(offer(&follow, 30, SMALL, SMALL), WINDOW_FRAME);
	assert_int_equal(offer(&follow, 31, LARGE, LARGE), WINDOW_RESTART);
	assert_int_equal(offer(&follow, 40, SMALL, LARGE), WINDOW_IGNORE);
}

TEST(windows_of_one_size_do_not_take_turns)
{
	struct window_choice follow = { 0 };
	const struct present twin = { .at_ns = MS(15), .window = 99, .pixels = LARGE };

	offer(&follow, 10, LARGE, NO_WINDOW);
	assert_int_equal(window_choice_add_present(&follow, &twin, NO_WINDOW), WINDOW_IGNORE);
}

TEST(a_silent_window_gives_way)
{
	struct window_choice follow = { 0 };

	offer(&follow, 10, LARGE, LARGE);
	assert_int_equal(offer(&follow, 1000, SMALL, LARGE), WINDOW_IGNORE);
	assert_int_equal(offer(&follow, 4000, SMALL, LARGE), WINDOW_RESTART);
	assert_int_equal(offer(&follow, 4010, SMALL, LARGE), WINDOW_FRAME);
}

TEST(replacing_the_only_window_goes_on_counting)
{
	struct window_choice follow = { 0 };
	const struct present next = { .at_ns = MS(500), .window = SMALL, .pixels = SMALL, .only_window = true };

	offer(&follow, 10, LARGE, NO_WINDOW);
	assert_int_equal(window_choice_add_present(&follow, &next, NO_WINDOW), WINDOW_FRAME);
}

TEST(no_frame_spans_lost_presents_or_takes_no_time)
{
	struct window_choice follow = { 0 };
	const struct present late = { .at_ns = MS(500), .window = SMALL, .pixels = SMALL, .lost = 1 };

	offer(&follow, 10, SMALL, NO_WINDOW);
	assert_int_equal(window_choice_add_present(&follow, &late, NO_WINDOW), WINDOW_RESTART);
	assert_int_equal(offer(&follow, 500, SMALL, NO_WINDOW), WINDOW_RESTART);
	assert_int_equal(offer(&follow, 510, SMALL, NO_WINDOW), WINDOW_FRAME);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(without_focus_the_largest_window_is_followed),
		cmocka_unit_test(the_focus_beats_size_and_no_frame_spans_a_change),
		cmocka_unit_test(windows_of_one_size_do_not_take_turns),
		cmocka_unit_test(a_silent_window_gives_way),
		cmocka_unit_test(replacing_the_only_window_goes_on_counting),
		cmocka_unit_test(no_frame_spans_lost_presents_or_takes_no_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
