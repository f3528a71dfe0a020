#include "core/cause.h"

#include <string.h>

const char cause_names[CAUSE_COUNT][CAUSE_NAME_BYTES] = {
#define CAUSE(constant, name, ...) name,
#include "core/causes.def"
#undef CAUSE
};

const struct cause_kind cause_kinds[CAUSE_COUNT] = {
#define CAUSE(constant, name, traits, ...) { __VA_ARGS__ },
#include "core/causes.def"
#undef CAUSE
};

static const char *const bound_names[] = { [BOUND_PACE] = "pace", [BOUND_GPU] = "gpu", [BOUND_CPU] = "cpu" };

const char *cause_name(enum cause cause)
{
	return cause_names[cause];
}

bool cause_from_name(const char *name, enum cause *cause)
{
	for (enum cause each = 0; each < CAUSE_COUNT; each++) {
		if (strcmp(name, cause_names[each]) == 0) {
			*cause = each;
			return true;
		}
	}
	return false;
}

const char *bound_name(enum bound bound)
{
	return bound_names[bound];
}

enum bound bound_from_name(const char *name)
{
	for (enum bound each = BOUND_PACE; each <= BOUND_CPU; each++)
		if (strcmp(name, bound_names[each]) == 0)
			return each;
	return BOUND_UNKNOWN;
}

enum cause parts_pacer(const struct parts *parts)
{
	const int64_t *ns = parts->ns;

	/* Culprit's limiter waits last in a frame, so if it waited at all, nothing else set the rate. */
	if (ns[CAUSE_PACING] > 0 && 20 * ns[CAUSE_PACING] >= parts_total_ns(parts))
		return CAUSE_PACING;
	return ns[CAUSE_PRESENT] > ns[CAUSE_SLEEP] + ns[CAUSE_HANDOFF] ? CAUSE_PRESENT : CAUSE_SLEEP;
}

enum cause parts_largest(const struct parts *parts)
{
	enum cause largest = CAUSE_UNATTRIBUTED;

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		if (parts->ns[cause] > parts->ns[largest])
			largest = cause;
	return largest;
}

void parts_add(struct parts *sum, const struct parts *more)
{
	for (enum cause each = 0; each < CAUSE_COUNT; each++)
		sum->ns[each] += more->ns[each];
}

int64_t parts_total_ns(const struct parts *parts)
{
	int64_t total_ns = 0;

	for (enum cause each = 0; each < CAUSE_COUNT; each++)
		total_ns += parts->ns[each];
	return total_ns;
}

int64_t parts_with_trait_ns(const struct parts *parts, enum cause_trait trait)
{
	int64_t sum_ns = 0;

	for (uint32_t set = causes_with(trait); set; set &= set - 1)
		sum_ns += parts->ns[__builtin_ctz(set)];
	return sum_ns;
}
