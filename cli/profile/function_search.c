/* Finds a function by a name that a user typed. */
#include <string.h>

#include "base/sorted.h"
#include "cli/profile/allocation.h"
#include "cli/profile/function_times.h"
#include "config/word.h"

#define NAMES_OFFERED 5
#define LETTERS_PER_TYPO 4

/* Ordered from worst to best. MATCH_PATTERN and better are accepted, and MATCH_NEAR is only suggested. */
enum match {
	MATCH_NONE,
	MATCH_NEAR,
	MATCH_PATTERN,
	MATCH_WITHOUT_SCOPE,
	MATCH_EXACT,
};

/* "ns::Box<int>::get<float>" becomes "ns::Box::get". */
static void drop_templates(char *name)
{
	size_t length = 0, depth = 0;

	for (const char *at = name; *at; at++) {
		depth += *at == '<';
		if (depth == 0)
			name[length++] = *at;
		depth -= *at == '>' && depth > 0;
	}
	name[length] = '\0';
}

static bool ends_with_name(const char *name, const char *typed)
{
	size_t length = strlen(name), typed_length = strlen(typed);

	if (length < typed_length || strcmp(name + length - typed_length, typed) != 0)
		return false;
	return length == typed_length || name[length - typed_length - 1] == ':';
}

static enum match match_name(const char *typed, const char *name)
{
	if (strcmp(typed, name) == 0)
		return MATCH_EXACT;

	char *bare = memory_copy(name);
	enum match match = MATCH_NONE;

	drop_templates(bare);

	const char *colon = strrchr(bare, ':');

	if (ends_with_name(name, typed) || ends_with_name(bare, typed))
		match = MATCH_WITHOUT_SCOPE;
	else if (word_matches(typed, name))
		match = MATCH_PATTERN;
	else if (strcasestr(name, typed) ||
	         word_distance(typed, colon ? colon + 1 : bare) <= 1 + strlen(typed) / LETTERS_PER_TYPO)
		match = MATCH_NEAR;
	free(bare);
	return match;
}

static int by_time(const void *first, const void *second)
{
	const struct function_cost *a = first, *b = second;
	int order = ORDER_OF(b->total.ns[TIMES_SELECTED], a->total.ns[TIMES_SELECTED]);

	return order != 0 ? order : ORDER_OF(a->function, b->function);
}

/* Leaves the closest matches at the start of `costs`, the heaviest first. */
static enum match keep_closest(const struct profile *profile, const char *typed, struct function_cost *costs,
                               size_t *count)
{
	char *name = memory_copy(typed), *module = strrchr(name, '@');
	enum match best = MATCH_NEAR;
	size_t kept = 0;

	if (module)
		*module++ = '\0';
	for (size_t i = 0; i < *count; i++) {
		const struct function *function = symbols_function(profile->symbols, costs[i].function);
		enum match match = match_name(name, function->name);

		if (module && !word_starts_with(function->module_name, module))
			match = MIN(match, MATCH_NEAR);
		if (match > best) {
			best = match;
			kept = 0;
		}
		if (match == best)
			costs[kept++] = costs[i];
	}
	free(name);
	*count = kept;
	memory_sort(costs, kept, sizeof(*costs), by_time);
	return best;
}

static void offer(struct text *problem, const struct profile *profile, const struct function_cost *costs, size_t count,
                  bool with_modules)
{
	for (size_t i = 0; i < MIN(count, NAMES_OFFERED); i++) {
		const struct function *function = symbols_function(profile->symbols, costs[i].function);

		text_format(problem, "%s\"%s%s%s\"", i == 0 ? "; did you mean " : " or ", function->name,
		            with_modules ? "@" : "", with_modules ? function->module_name : "");
	}
	text_add(problem, count > 0 ? "?" : "; `culprit report --functions` lists them");
}

uint32_t profile_find_function(const struct profile *profile, const char *typed, struct text *problem)
{
	struct function_times times;

	function_times_init(&times, profile);

	struct function_cost *costs = times.functions + 1;
	size_t count = times.last_function;
	bool is_clear = keep_closest(profile, typed, costs, &count) >= MATCH_PATTERN, is_found = is_clear;

	for (size_t i = 1; i < count; i++)
		is_clear &= strcmp(profile_name(profile, costs[i].function), profile_name(profile, costs[0].function)) == 0;

	uint32_t function = is_clear ? costs[0].function : 0;

	if (!is_clear) {
		text_add(problem, is_found ? "several sampled functions match " : "no sample was taken in a function ");
		word_cite(problem, typed);
		offer(problem, profile, costs, count, strchr(typed, '@'));
	}
	function_times_finish(&times);
	return function;
}
