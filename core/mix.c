#include "core/mix.h"

#include "base/macros.h"

#define FOR_EACH_IN(activity, set) \
	for (uint32_t rest = (set)&DOING_ANYTHING, activity; rest && (activity = __builtin_ctz(rest), true); \
	     rest &= rest - 1)

float mix_total(const struct mix *mix, uint32_t set)
{
	float total = 0;

	FOR_EACH_IN(activity, set)
		total += mix->ns[activity];
	return total;
}

void mix_add(struct mix *sum, const struct mix *more, uint32_t set, float factor)
{
	FOR_EACH_IN(activity, set)
		sum->ns[activity] += more->ns[activity] * factor;
}

float mix_take(struct mix *mix, uint32_t set, float ns)
{
	float total = mix_total(mix, set), taken = MIN(ns, total);

	if (taken <= 0)
		return 0;
	FOR_EACH_IN(activity, set)
		mix->ns[activity] *= 1 - taken / total;
	return taken;
}

struct parts mix_by_cause(const struct mix *mix, uint32_t set)
{
	struct parts parts = { 0 };

	FOR_EACH_IN(activity, set)
		parts.ns[activity_cause(activity)] += (int64_t)MAX(mix->ns[activity], 0);
	return parts;
}

static enum cause largest_part(const struct parts *parts)
{
	enum cause largest = CAUSE_UNATTRIBUTED;

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		if (parts->ns[cause] > parts->ns[largest])
			largest = cause;
	return largest;
}

enum cause mix_largest_cause(const struct mix *mix, uint32_t set)
{
	struct parts parts = mix_by_cause(mix, set);

	return largest_part(&parts);
}

struct parts mix_to_parts(const struct mix *mix, int64_t length_ns)
{
	struct parts parts = mix_by_cause(mix, DOING_ANYTHING);
	int64_t left_ns = length_ns - parts_total_ns(&parts);
	bool is_rounding = left_ns < 100 + length_ns / 10000;

	parts.ns[is_rounding ? largest_part(&parts) : CAUSE_UNATTRIBUTED] += left_ns;
	return parts;
}
