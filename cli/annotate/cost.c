#include "cli/annotate/cost.h"

#include "cli/profile/allocation.h"
#include "recording/read/decode.h"

void cost_finish(struct cost *cost)
{
	json_decref(cost->callees);
}

struct cost *cost_of_stacks(const struct profile *profile)
{
	struct cost *costs = memory_alloc(profile->samples->last_node + 1, sizeof(*costs));
	struct samples_cursor cursor = { 0 };

	for (const struct placed_sample *sample; (sample = profile_next(profile, &cursor));) {
		struct cost *cost = &costs[sample->stack];

		if (sample->doing != CAUSE_CPU) {
			cost->waits++;
			cost->waited_ns += sample->length_ns;
			continue;
		}
		cost->self = cost->total += profile_in_samples(profile, sample->length_ns);
		for (size_t i = 0; i < CPU_EVENT_COUNT; i++)
			cost->events[i] += sample->events[i];
	}
	return costs;
}

bool cost_is_any(const struct cost *cost)
{
	return cost->total > 0 || cost->waits > 0;
}

void cost_add_callee(struct cost *cost, const char *name, uint64_t samples)
{
	if (!cost->callees)
		cost->callees = json_object();
	json_object_set_new(cost->callees, name, json_integer(decode_integer(cost->callees, name) + samples));
}

void cost_add(struct cost *sum, const struct cost *cost)
{
	sum->self += cost->self;
	sum->total += cost->total;
	sum->waits += cost->waits;
	sum->waited_ns += cost->waited_ns;
	for (size_t i = 0; i < CPU_EVENT_COUNT; i++)
		sum->events[i] += cost->events[i];
	for (void *at = json_object_iter(cost->callees); at; at = json_object_iter_next(cost->callees, at))
		cost_add_callee(sum, json_object_iter_key(at), json_integer_value(json_object_iter_value(at)));
}

void cost_sort(json_t *objects, const char *key)
{
	for (size_t i = 1; i < json_array_size(objects); i++) {
		size_t place = i;

		while (place > 0 && decode_integer(json_array_get(objects, place - 1), key) <
		                        decode_integer(json_array_get(objects, i), key))
			place--;
		if (place < i && json_array_insert(objects, place, json_array_get(objects, i)) == 0)
			json_array_remove(objects, i + 1);
	}
}

static void pack_count(json_t *object, const char *key, uint64_t count)
{
	if (count > 0)
		json_object_set_new(object, key, json_integer(count));
}

void cost_pack(json_t *object, const struct cost *cost)
{
	pack_count(object, "self", cost->self);
	pack_count(object, "total", cost->total);
	pack_count(object, "waits", cost->waits);
	if (cost->waits > 0)
		json_object_set_new(object, "waited_ms", json_real(ns_to_ms(cost->waited_ns)));
	if (!cost->callees)
		return;

	json_t *callees = json_array();

	for (void *at = json_object_iter(cost->callees); at; at = json_object_iter_next(cost->callees, at))
		json_array_append_new(
			callees, json_pack("{ss sO}", "name", json_object_iter_key(at), "total", json_object_iter_value(at)));
	cost_sort(callees, "total");
	json_object_set_new(object, "callees", callees);
}
