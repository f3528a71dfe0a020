#include "counters/choice.h"

#include <string.h>

#include "base/log.h"
#include "config/word.h"

struct nearest {
	const char *name;
	size_t distance;
};

static void consider(struct nearest *nearest, const char *typed, const char *name, size_t penalty)
{
	size_t distance = word_distance(typed, name);

	if (distance < nearest->distance && distance + penalty < nearest->distance)
		*nearest = (struct nearest){ name, distance + penalty };
}

static void explain_unknown(struct text *problem, const char *normalised, const struct counter_offer *offer)
{
	struct own_counter own[GPU_READINGS_MAX];
	size_t own_count = catalogue_list_own(own);
	struct nearest nearest = { .distance = MIN(2 + strlen(normalised) / 5, 5) };

	consider(&nearest, normalised, "statistics", 0);
	/* Derived figures are penalised: their names resemble those of the plain counts, which are likelier meant. */
	for (size_t i = 0; i < own_count; i++)
		consider(&nearest, normalised, own[i].counter->name, own[i].counter->is_level);
	for (size_t family = 0; family < offer->catalogue_count; family++)
		for (uint32_t i = 0; i < offer->catalogues[family].count; i++)
			consider(&nearest, normalised, offer->catalogues[family].at[i].name, 0);
	text_format(problem, "%s has none of that name; ", offer->gpu);
	if (nearest.name)
		text_format(problem, "did you mean %s?", nearest.name);
	else
		text_add(problem, "`culprit counters` lists them");
}

static bool choose_own(struct counter_choice *choice, const char *normalised)
{
	struct own_counter own[GPU_READINGS_MAX];
	size_t count = catalogue_list_own(own);
	bool means_statistics = catalogue_means_statistics(normalised), found = means_statistics;

	for (size_t i = 0; i < count; i++) {
		bool is_named = word_equal(normalised, own[i].counter->name);

		if (is_named || means_statistics)
			choice->statistics |= own[i].statistics;
		choice->has_counts |= is_named && !own[i].statistics;
		found |= is_named;
	}
	return found;
}

static bool is_chosen(const struct counter_choice *choice, const struct hardware_counter *counter)
{
	for (uint32_t i = 0; i < choice->hardware_count; i++)
		if (word_equal(choice->hardware[i]->name, counter->name))
			return true;
	return false;
}

static bool choose_hardware(struct counter_choice *choice, const char *normalised, const struct counter_offer *offer,
                            struct text *problem)
{
	const struct hardware_counter *counter = NULL;

	for (size_t family = 0; !counter && family < offer->catalogue_count; family++)
		counter = catalogue_find(&offer->catalogues[family], normalised);
	if (!counter) {
		explain_unknown(problem, normalised, offer);
		return false;
	}
	if (!counter->has_command_scope) {
		text_add(problem, "the driver counts it only over whole render passes or command buffers");
		return false;
	}
	if (is_chosen(choice, counter))
		return true;
	if (choice->hardware_count == HARDWARE_COUNTERS_MAX) {
		text_format(problem, "at most %d hardware counters are gathered", HARDWARE_COUNTERS_MAX);
		return false;
	}
	choice->hardware[choice->hardware_count++] = counter;
	return true;
}

struct counter_choice counters_choose(const char *names, const struct counter_offer *offer,
                                      void (*complain)(const char *line))
{
	struct counter_choice choice = { 0 };

	for (size_t length; *names; names += length + (names[length] == '+')) {
		char typed[VK_MAX_DESCRIPTION_SIZE], normalised[COUNTER_NAME_BYTES], line[LOG_LINE_BYTES];
		struct text name = TEXT_ON(typed), problem = TEXT_ON(line);

		length = strcspn(names, "+");
		text_add_bytes(&name, names, length);
		catalogue_spell(typed, normalised);
		text_add(&problem, "the counter ");
		word_cite(&problem, typed);
		text_add(&problem, " is left out: ");
		if (!choose_own(&choice, normalised) && !choose_hardware(&choice, normalised, offer, &problem))
			complain(line);
	}
	return choice;
}
