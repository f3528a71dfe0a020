#include "counters/catalogue.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "config/word.h"

#define ALL_STATISTICS ((1u << STATISTIC_COUNT) - 1)
/* Leaves room for a numeric suffix, which makes equal names unique. */
#define NORMALISED_BYTES (COUNTER_NAME_BYTES - 12)

/* Fills `readings` with what a frame would report if it had the given statistics. Returns their number. */
static size_t read_with(uint32_t statistics, struct gpu_reading readings[GPU_READINGS_MAX], struct counter_list *list)
{
	struct gpu_totals totals = { .counted_frames = 1, .commands.submits = 1, .counter_list = list };

	memcpy(list->at, statistic_counters, sizeof(statistic_counters));
	for (int i = 0; i < STATISTIC_COUNT; i++)
		if (statistics & 1u << i)
			totals.counters[i] = (struct counter_sum){ .sum = 1, .gpu_ns = 1, .pixels = 1, .frames = 1 };
	return gpu_totals_read(&totals, readings);
}

/* The list is derived from gpu_totals_read, so that only that function defines the names and their inputs. */
size_t catalogue_list_own(struct own_counter own[GPU_READINGS_MAX])
{
	struct gpu_reading readings[GPU_READINGS_MAX];
	struct counter_list list = { 0 };
	size_t count = read_with(ALL_STATISTICS, readings, &list);

	for (size_t i = 0; i < count; i++)
		own[i] = (struct own_counter){ readings[i].counter, ALL_STATISTICS };
	for (int omitted = 0; omitted < STATISTIC_COUNT; omitted++) {
		size_t left = read_with(ALL_STATISTICS & ~(1u << omitted), readings, &list);

		for (size_t i = 0; i < count; i++)
			for (size_t j = 0; j < left; j++)
				if (own[i].counter == readings[j].counter)
					own[i].statistics &= ~(1u << omitted);
	}
	for (size_t i = 0; i < count; i++)
		for (int statistic = 0; statistic < STATISTIC_COUNT; statistic++)
			if (own[i].counter == &list.at[statistic])
				own[i].counter = &statistic_counters[statistic];
	return count;
}

static bool is_within(char letter, char first, char last)
{
	return letter >= first && letter <= last;
}

void catalogue_spell(const char *given, char name[COUNTER_NAME_BYTES])
{
	struct text text = text_on(name, NORMALISED_BYTES);
	bool after_gap = false;

	for (const char *at = given; *at; at++) {
		bool is_upper = is_within(*at, 'A', 'Z');
		char letter = is_upper ? *at - 'A' + 'a' : *at;
		bool starts_word = is_upper && at > given && (is_within(at[-1], 'a', 'z') || is_within(at[1], 'a', 'z'));

		if (!is_within(letter, 'a', 'z') && !is_within(letter, '0', '9') && letter != '%') {
			after_gap = true;
			continue;
		}
		if (text.length && (after_gap || starts_word || letter == '%'))
			text_add(&text, "_");
		if (letter == '%')
			text_add(&text, "percent");
		else
			text_add_bytes(&text, &letter, 1);
		after_gap = letter == '%';
	}
}

bool catalogue_means_statistics(const char *name)
{
	return word_equal(name, "statistics") || word_equal(name, "all");
}

static const struct hardware_counter *find_normalised(const struct catalogue *catalogue, const char *name)
{
	for (uint32_t i = 0; i < catalogue->count; i++)
		if (word_equal(catalogue->at[i].name, name))
			return &catalogue->at[i];
	return NULL;
}

const struct hardware_counter *catalogue_find(const struct catalogue *catalogue, const char *name)
{
	char normalised[COUNTER_NAME_BYTES];

	catalogue_spell(name, normalised);
	return find_normalised(catalogue, normalised);
}

static bool is_taken(const char *name, const struct catalogue *catalogue, const struct own_counter *own,
                     size_t own_count)
{
	for (size_t i = 0; i < own_count; i++)
		if (word_equal(own[i].counter->name, name))
			return true;
	return catalogue_means_statistics(name) || word_equal(name, "none") || find_normalised(catalogue, name);
}

static void set_unit(struct hardware_counter *counter, VkPerformanceCounterUnitKHR unit)
{
	static const struct {
		const char *name;
		bool is_level;
	} units[] = {
		[VK_PERFORMANCE_COUNTER_UNIT_GENERIC_KHR] = { "count", false },
		[VK_PERFORMANCE_COUNTER_UNIT_PERCENTAGE_KHR] = { "%", true },
		[VK_PERFORMANCE_COUNTER_UNIT_NANOSECONDS_KHR] = { "ns", false },
		[VK_PERFORMANCE_COUNTER_UNIT_BYTES_KHR] = { "bytes", false },
		[VK_PERFORMANCE_COUNTER_UNIT_BYTES_PER_SECOND_KHR] = { "bytes/s", true },
		[VK_PERFORMANCE_COUNTER_UNIT_KELVIN_KHR] = { "K", true },
		[VK_PERFORMANCE_COUNTER_UNIT_WATTS_KHR] = { "W", true },
		[VK_PERFORMANCE_COUNTER_UNIT_VOLTS_KHR] = { "V", true },
		[VK_PERFORMANCE_COUNTER_UNIT_AMPS_KHR] = { "A", true },
		[VK_PERFORMANCE_COUNTER_UNIT_HERTZ_KHR] = { "Hz", true },
		[VK_PERFORMANCE_COUNTER_UNIT_CYCLES_KHR] = { "cycles", false },
	};
	size_t known = (size_t)unit < COUNT_OF(units) ? (size_t)unit : 0;

	counter->unit = units[known].name;
	counter->is_level = units[known].is_level;
}

static void fill(struct catalogue *catalogue, const VkPerformanceCounterKHR *counters,
                 const VkPerformanceCounterDescriptionKHR *descriptions, uint32_t count)
{
	struct own_counter own[GPU_READINGS_MAX];
	size_t own_count = catalogue_list_own(own);

	for (uint32_t i = 0; i < count; i++, catalogue->count++) {
		struct hardware_counter *counter = &catalogue->at[i];
		char normalised[COUNTER_NAME_BYTES];

		catalogue_spell(descriptions[i].name, normalised);
		for (uint32_t number = 1; number == 1 || is_taken(counter->name, catalogue, own, own_count); number++) {
			struct text name = TEXT_ON(counter->name);

			text_add(&name, normalised[0] ? normalised : "counter");
			if (number > 1)
				text_format(&name, "_%u", number);
		}
		TEXT_COPY_PLAIN(counter->category, descriptions[i].category[0] ? descriptions[i].category : "Hardware");
		TEXT_COPY_PLAIN(counter->description, descriptions[i].description);
		set_unit(counter, counters[i].unit);
		counter->has_command_scope = counters[i].scope == VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR;
		counter->storage = counters[i].storage;
	}
}

struct catalogue catalogue_read(PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR enumerate,
                                VkPhysicalDevice physical, uint32_t family)
{
	struct catalogue catalogue = { 0 };
	uint32_t count = 0;

	catalogue.has_failed = enumerate(physical, family, &count, NULL, NULL) != VK_SUCCESS;
	if (catalogue.has_failed || !count)
		return catalogue;

	VkPerformanceCounterKHR *counters = calloc(count, sizeof(*counters));
	VkPerformanceCounterDescriptionKHR *descriptions = calloc(count, sizeof(*descriptions));

	catalogue.at = calloc(count, sizeof(*catalogue.at));
	catalogue.has_failed = !counters || !descriptions || !catalogue.at;
	if (!catalogue.has_failed) {
		for (uint32_t i = 0; i < count; i++) {
			counters[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
			descriptions[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
		}
		catalogue.has_failed = enumerate(physical, family, &count, counters, descriptions) < 0;
		if (!catalogue.has_failed)
			fill(&catalogue, counters, descriptions, count);
	}
	free(counters);
	free(descriptions);
	return catalogue;
}

double catalogue_value(VkPerformanceCounterStorageKHR storage, const VkPerformanceCounterResultKHR *result)
{
	switch (storage) {
	case VK_PERFORMANCE_COUNTER_STORAGE_INT32_KHR:
		return result->int32;
	case VK_PERFORMANCE_COUNTER_STORAGE_INT64_KHR:
		return (double)result->int64;
	case VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR:
		return result->uint32;
	case VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR:
		return (double)result->uint64;
	case VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR:
		return result->float32;
	case VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR:
		return result->float64;
	default:
		return NAN;
	}
}
