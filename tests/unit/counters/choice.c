#include "counters/choice.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "tests/unit/unit.h"

#define ALL_STATISTICS ((1u << STATISTIC_COUNT) - 1)
#define PLAIN_COUNTERS 30

static const char *const awkward_names[] = {
	"GPU active cycles", "L2 hit rate (%)", "VsThreads", "Read + write, total", "Vertices", "Waves", "waves", "\u6ce2",
	"Whole buffer",
};
static struct catalogue catalogue;
static char complaint[LOG_LINE_BYTES];
static int complaints;

static VKAPI_ATTR VkResult VKAPI_CALL enumerate(VkPhysicalDevice physical, uint32_t family, uint32_t *count,
                                                VkPerformanceCounterKHR *facts,
                                                VkPerformanceCounterDescriptionKHR *words)
{
	(void)physical, (void)family;
	*count = COUNT_OF(awkward_names) + PLAIN_COUNTERS;
	for (uint32_t i = 0; facts && i < *count; i++) {
		struct text name = TEXT_ON(words[i].name);

		if (i < COUNT_OF(awkward_names))
			text_add(&name, awkward_names[i]);
		else
			text_format(&name, "Unit %zu", i - COUNT_OF(awkward_names));
		memcpy(words[i].description, "\033[31m", sizeof("\033[31m"));
		facts[i].unit = i == 1 ? VK_PERFORMANCE_COUNTER_UNIT_PERCENTAGE_KHR : VK_PERFORMANCE_COUNTER_UNIT_CYCLES_KHR;
		facts[i].scope = strcmp(words[i].name, "Whole buffer") == 0 ? VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR
		                                                            : VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR;
	}
	return VK_SUCCESS;
}

static void complain(const char *line)
{
	TEXT_COPY_PLAIN(complaint, line);
	complaints++;
}

static struct counter_choice choose(const char *names, int expected_complaints)
{
	struct counter_offer offer = { "the GPU", &catalogue, 1 };

	complaints = 0;

	struct counter_choice choice = counters_choose(names, &offer, complain);

	assert_int_equal(complaints, expected_complaints);
	return choice;
}

TEST(a_drivers_names_become_distinct_and_easy_to_type)
{
	static const char *const expected[] = {
		"gpu_active_cycles", "l2_hit_rate_percent", "vs_threads", "read_write_total", "vertices_2", "waves", "waves_2",
		"counter",           "whole_buffer",
	};

	for (size_t i = 0; i < COUNT_OF(expected); i++) {
		assert_string_equal(catalogue.at[i].name, expected[i]);
		assert_ptr_equal(catalogue_find(&catalogue, expected[i]), &catalogue.at[i]);
	}
	assert_null(strchr(catalogue.at[0].description, '\033'));
	assert_string_equal(catalogue.at[0].category, "Hardware");
}

TEST(a_share_is_a_level_and_cycles_add_up)
{
	assert_string_equal(catalogue.at[0].unit, "cycles");
	assert_false(catalogue.at[0].is_level);
	assert_string_equal(catalogue.at[1].unit, "%");
	assert_true(catalogue.at[1].is_level);
}

TEST(names_match_however_they_are_typed)
{
	struct counter_choice choice = choose("Vertex Invocations+GPUACTIVECYCLES+L2 hit rate (%)+gpu-active-cycles", 0);

	assert_int_equal(choice.statistics, 1u << STATISTIC_VERTEX_INVOCATIONS);
	assert_int_equal(choice.hardware_count, 2);
	assert_ptr_equal(choice.hardware[0], &catalogue.at[0]);
	assert_ptr_equal(choice.hardware[1], &catalogue.at[1]);
}

TEST(a_derived_figure_brings_the_statistics_that_it_needs)
{
	assert_int_equal(choose("overdraw", 0).statistics, 1u << STATISTIC_FRAGMENT_INVOCATIONS);
	assert_int_equal(choose("clipped_share", 0).statistics,
	                 1u << STATISTIC_CLIPPING_INVOCATIONS | 1u << STATISTIC_CLIPPED_PRIMITIVES);
	assert_int_equal(choose("All", 0).statistics, ALL_STATISTICS);
	assert_int_equal(choose("statistics", 0).statistics, ALL_STATISTICS);
}

TEST(a_command_count_needs_no_query)
{
	struct counter_choice choice = choose("draws+uploaded_bytes", 0);

	assert_true(choice.has_counts);
	assert_int_equal(choice.statistics, 0);
	assert_false(choose("vertices", 0).has_counts);
}

TEST(a_misspelt_name_gets_one_line_and_the_rest_are_kept)
{
	assert_int_equal(choose("vertces+primitives", 1).statistics, 1u << STATISTIC_PRIMITIVES);
	assert_non_null(strstr(complaint, "did you mean vertices?"));
	assert_int_equal(choose("gpu activ cylces", 1).hardware_count, 0);
	assert_non_null(strstr(complaint, "did you mean gpu_active_cycles?"));
	choose("vertexes", 1);
	assert_non_null(strstr(complaint, "did you mean vertices?"));
	choose("vertex_ms", 1);
	assert_non_null(strstr(complaint, "did you mean vertex_ns?"));
	choose("bananas", 1);
	assert_non_null(strstr(complaint, "`culprit counters` lists them"));
	choose("???", 1);
}

TEST(a_counter_of_whole_buffers_is_refused)
{
	assert_int_equal(choose("whole_buffer", 1).hardware_count, 0);
	assert_non_null(strstr(complaint, "only over whole"));
}

TEST(counters_past_the_limit_are_refused)
{
	char names[1024];
	struct text text = TEXT_ON(names);

	for (int i = 0; i < PLAIN_COUNTERS; i++)
		text_format(&text, "%sunit_%d", i ? "+" : "", i);
	assert_int_equal(choose(names, PLAIN_COUNTERS - HARDWARE_COUNTERS_MAX).hardware_count, HARDWARE_COUNTERS_MAX);
	assert_non_null(strstr(complaint, "at most 25"));
}

TEST(results_are_read_as_they_are_stored)
{
	static const struct {
		VkPerformanceCounterStorageKHR storage;
		VkPerformanceCounterResultKHR result;
		double value;
	} cases[] = {
		{ VK_PERFORMANCE_COUNTER_STORAGE_INT32_KHR, { .int32 = -5 }, -5 },
		{ VK_PERFORMANCE_COUNTER_STORAGE_INT64_KHR, { .int64 = -5000000000 }, -5e9 },
		{ VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR, { .uint32 = 4000000000 }, 4e9 },
		{ VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR, { .uint64 = 5000000000 }, 5e9 },
		{ VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR, { .float32 = 0.5f }, 0.5 },
		{ VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR, { .float64 = 0.25 }, 0.25 },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_true(catalogue_value(cases[i].storage, &cases[i].result) == cases[i].value);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_drivers_names_become_distinct_and_easy_to_type),
		cmocka_unit_test(a_share_is_a_level_and_cycles_add_up),
		cmocka_unit_test(names_match_however_they_are_typed),
		cmocka_unit_test(a_derived_figure_brings_the_statistics_that_it_needs),
		cmocka_unit_test(a_command_count_needs_no_query),
		cmocka_unit_test(a_misspelt_name_gets_one_line_and_the_rest_are_kept),
		cmocka_unit_test(a_counter_of_whole_buffers_is_refused),
		cmocka_unit_test(counters_past_the_limit_are_refused),
		cmocka_unit_test(results_are_read_as_they_are_stored),
	};

	catalogue = catalogue_read(enumerate, VK_NULL_HANDLE, 0);

	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	free(catalogue.at);
	return failed;
}
