#include "tests/unit/core/sampled_game.h"

TEST(a_hot_leaf_is_named_and_not_its_caller)
{
	begin();
	spend(60, CAUSE_CPU, SPLIT);
	spend(10, CAUSE_CPU, MERGE);
	assert_pinned(CAUSE_CPU, SPLIT, "split");
	assert_string_equal(game.slow.brief, "split");
	assert_non_null(strstr(game.slow.detail, "in split; "));
}

TEST(a_loop_over_helpers_is_named_at_its_busiest_call)
{
	begin();
	for (int turn = 0; turn < 10; turn++) {
		spend(2.5, CAUSE_CPU, SPLIT);
		spend(2.5, CAUSE_CPU, MERGE);
		spend(2.5, CAUSE_CPU, HASH);
	}
	assert_pinned(CAUSE_CPU, REBUILD, "rebuild");
}

TEST(usual_work_is_not_named_however_large)
{
	begin();
	OBSERVE(game.analysis, SLOW_THRESHOLD, .slow_threshold_ns = MS(25));
	spend(10, CAUSE_CPU, MERGE);
	assert_pinned(CAUSE_CPU, MERGE, "merge");
}

TEST(on_a_crowded_machine_only_work_that_grew_is_named)
{
	begin();
	for (int turn = 0; turn < 14; turn++) {
		wait_for_a_turn(35);
		spend(5, CAUSE_CPU, SPLIT);
	}
	assert_pinned(CAUSE_PREEMPTED, SPLIT, "split");
	wait_for_a_turn(100);
	assert_pinned(CAUSE_PREEMPTED, 0, "");
}

TEST(time_in_the_c_library_or_the_driver_goes_to_its_caller)
{
	begin();
	spend(70, CAUSE_CPU, COPY);
	assert_pinned(CAUSE_CPU, HASH, "hash");
	spend(70, CAUSE_CPU, IN_COMPILER);
	assert_pinned(CAUSE_CPU, MERGE, "merge");
}

TEST(with_too_few_stacks_none_is_named)
{
	begin();
	spend(64, CAUSE_CPU, 0);
	spend(6, CAUSE_CPU, SPLIT);
	assert_pinned(CAUSE_CPU, 0, "");
}

TEST(a_long_name_is_shortened_for_the_hud_alone)
{
	begin();
	spend(70, CAUSE_CPU, TEMPLATE);
	assert_pinned(CAUSE_CPU, TEMPLATE, nodes[TEMPLATE].name);
	assert_string_equal(game.slow.brief, "Mesh::operator<<");
}

TEST(a_short_name_keeps_what_tells_the_function)
{
	static const char *const names[][2] = {
		{ "game.so+0x12ab", "game.so+0x12ab" },
		{ "[vdso]+0x12", "[vdso]+0x12" },
		{ "(anonymous namespace)::skin", "skin" },
		{ "a::World::update(a::Time)::{lambda(a::Job&)#1}::operator()", "World::update" },
		{ "a::NavigationMeshBuilder::rebuild_tiles", "rebuild_tiles" },
		{ "Mesh::name[abi:cxx11]", "Mesh::name" },
		{ "<a::Mesh as b::Skin>::skin", "skin" },
		{ "a::mesh::skin::<fn() -> b::C>::{{closure}}", "mesh::skin" },
	};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		char buffer[SLOW_BRIEF_BYTES];
		struct text text = TEXT_ON(buffer);

		short_name_add(&text, names[i][0]);
		assert_string_equal(buffer, names[i][1]);
	}
}

TEST(a_sleep_is_told_from_the_limiters)
{
	begin();
	spend(70, CAUSE_SLEEP, DOZE_SLEEP);
	assert_pinned(CAUSE_SLEEP, DOZE_SLEEP, "doze");
}

TEST(a_stall_on_an_awaited_thread_is_found_though_it_began_a_frame_early)
{
	begin();
	set(WORKER, CAUSE_CPU, STREAM);
	spend(20, CAUSE_CPU, DRAW);
	present();
	spend(70, CAUSE_HANDOFF, IDLE);
	assert_pinned(CAUSE_CPU, STREAM, "stream");
	assert_string_equal(game.slow.brief, "stream, on worker");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_hot_leaf_is_named_and_not_its_caller),
		cmocka_unit_test(a_loop_over_helpers_is_named_at_its_busiest_call),
		cmocka_unit_test(usual_work_is_not_named_however_large),
		cmocka_unit_test(on_a_crowded_machine_only_work_that_grew_is_named),
		cmocka_unit_test(time_in_the_c_library_or_the_driver_goes_to_its_caller),
		cmocka_unit_test(with_too_few_stacks_none_is_named),
		cmocka_unit_test(a_long_name_is_shortened_for_the_hud_alone),
		cmocka_unit_test(a_short_name_keeps_what_tells_the_function),
		cmocka_unit_test(a_sleep_is_told_from_the_limiters),
		cmocka_unit_test(a_stall_on_an_awaited_thread_is_found_though_it_began_a_frame_early),
	};
	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	analysis_destroy(game.analysis);
	return failures;
}
