#include "core/mix.h"

#include "base/macros.h"

/* Takes the first activity out of the set; ACTIVITY_COUNT if there is none. */
static int next_activity(uint32_t *set)
{
	int activity = __builtin_ctz(*set | DOING(ACTIVITY_COUNT));

	*set &= *set - 1;
	return activity;
}

float mix_total(const struct mix *mix, uint32_t set)
{
	float total = 0;

	for (int activity; (activity = next_activity(&set)) < ACTIVITY_COUNT;)
		total += mix->ns[activity];
	return total;
}

void mix_add(struct mix *sum, const struct mix *more, uint32_t set, float factor)
{
	for (int activity; (activity = next_activity(&set)) < ACTIVITY_COUNT;)
		sum->ns[activity] += more->ns[activity] * factor;
}

float mix_take(struct mix *mix, uint32_t set, float ns)
{
	float total = mix_total(mix, set), taken = MIN(ns, total);

	if (taken <= 0)
		return 0;
	for (int activity; (activity = next_activity(&set)) < ACTIVITY_COUNT;)
		mix->ns[activity] *= 1 - taken / total;
	return taken;
}

void mix_fold_preemption(struct mix *mix)
{
	uint32_t calls = DOING(CAUSE_PIPELINE) | DOING(CAUSE_RESOURCE) | DOING(CAUSE_SUBMIT) | DOING(CAUSE_SWAPCHAIN);
	float calls_ns = mix_total(mix, calls);

	if (calls_ns > 0)
		mix_add(mix, mix, calls, mix_take(mix, DOING(CAUSE_PREEMPTED), 2 * calls_ns) / calls_ns);
}

struct parts mix_by_cause(const struct mix *mix, uint32_t set)
{
	struct parts parts = { 0 };

	for (int activity; (activity = next_activity(&set)) < ACTIVITY_COUNT;)
		parts.ns[activity_cause(activity)] += (int64_t)MAX(mix->ns[activity], 0);
	return parts;
}

enum cause mix_largest_cause(const struct mix *mix, uint32_t set)
{
	struct parts parts = mix_by_cause(mix, set);

	return parts_largest(&parts);
}

struct parts mix_to_parts(const struct mix *mix, int64_t length_ns)
{
	struct parts parts = mix_by_cause(mix, DOING_ANYTHING);
	int64_t left_ns = length_ns - parts_total_ns(&parts);
	bool is_rounding = left_ns < 100 + length_ns / 10000;

	parts.ns[is_rounding ? parts_largest(&parts) : CAUSE_UNATTRIBUTED] += left_ns;
	return parts;
}
