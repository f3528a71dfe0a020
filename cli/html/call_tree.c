#include "cli/html/call_tree.h"

#include <string.h>

#include "base/sorted.h"
#include "cli/html/column.h"
#include "cli/profile/allocation.h"

#define NAMES_BYTES_MAX ((size_t)1500 * 1000)
/* Waits weigh less, since idle threads wait for far longer than any thread runs. */
#define WAIT_WEIGHT_DIVISOR 16
/* Samples in slow frames weigh more, so that the stack of a rare stutter is kept. */
#define SLOW_FRAME_WEIGHT 16

static uint32_t add_call(struct sums *sums, uint32_t caller, uint32_t item)
{
	return (uint32_t)sums_add(sums, caller, item, 0) + 1;
}

static void add_nodes(struct call_tree *calls)
{
	const struct samples *samples = calls->profile->samples;

	for (uint32_t node = 0; node <= samples->last_node; node++) {
		const struct location *location = profile_locate(calls->profile, node);
		uint32_t caller = samples->nodes[node].caller, call = caller ? calls->of_node[caller] : 0;

		for (size_t i = location->count; i-- > 0;)
			call = add_call(&calls->all, call, 2 * location->frames[i].function + location->frames[i].is_inlined);
		calls->of_node[node] = call;
	}
}

static int heaviest_first(const void *first, const void *second, void *context)
{
	uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
	const double *weights = context;

	return weights[a] != weights[b] ? ORDER_OF(weights[b], weights[a]) : ORDER_OF(a, b);
}

static void rank(struct call_tree *calls)
{
	double *weights = memory_alloc(calls->all.count + 1, sizeof(*weights));
	struct samples_cursor cursor = { 0 };

	for (const struct placed_sample *sample; (sample = profile_next(calls->profile, &cursor));)
		weights[calls->of_node[sample->stack]] += (double)sample->length_ns *
		                                          (sample->in_slow_frame ? SLOW_FRAME_WEIGHT : 1) /
		                                          (sample->doing == CAUSE_CPU ? 1 : WAIT_WEIGHT_DIVISOR);
	for (uint32_t call = (uint32_t)calls->all.count; call > 0; call--) {
		weights[calls->all.at[call - 1].group] += weights[call];
		calls->ranked[call - 1] = call;
	}
	qsort_r(calls->ranked, calls->all.count, sizeof(*calls->ranked), heaviest_first, weights);
	free(weights);
}

void call_tree_init(struct call_tree *calls, const struct profile *profile)
{
	*calls = (struct call_tree){ .profile = profile };
	calls->of_node = memory_alloc(profile->samples->last_node + 1, sizeof(*calls->of_node));
	add_nodes(calls);
	calls->ranked = memory_alloc(calls->all.count, sizeof(*calls->ranked));
	calls->kept_as = memory_alloc(calls->all.count + 1, sizeof(*calls->kept_as));
	rank(calls);
}

void call_tree_finish(struct call_tree *calls)
{
	sums_finish(&calls->all);
	sums_finish(&calls->kept);
	free(calls->of_node);
	free(calls->ranked);
	free(calls->kept_as);
}

static void mark_heaviest(const struct call_tree *calls, size_t most, bool *is_kept)
{
	bool *is_named = memory_alloc(symbols_last_function(calls->profile->symbols) + 1, sizeof(*is_named));

	for (size_t i = 0, bytes = 0; i < MIN(most, calls->all.count) && bytes < NAMES_BYTES_MAX; i++) {
		uint32_t function = calls->all.at[calls->ranked[i] - 1].item / 2;

		if (!is_named[function])
			bytes += strlen(profile_name(calls->profile, function));
		is_named[function] = true;
		is_kept[calls->ranked[i]] = true;
	}
	free(is_named);
}

void call_tree_keep(struct call_tree *calls, size_t most)
{
	bool *is_kept = memory_alloc(calls->all.count + 1, sizeof(*is_kept));

	is_kept[0] = true;
	mark_heaviest(calls, most, is_kept);
	sums_finish(&calls->kept);
	for (size_t call = 1; call <= calls->all.count; call++) {
		const struct sum *each = &calls->all.at[call - 1];
		uint32_t caller = calls->kept_as[each->group];

		calls->kept_as[call] =
			is_kept[each->group] ? add_call(&calls->kept, caller, is_kept[call] ? each->item : 0) : caller;
	}
	free(is_kept);
}

uint32_t call_tree_kept_at(const struct call_tree *calls, uint32_t node)
{
	return calls->kept_as[calls->of_node[node]];
}

json_t *call_tree_pack(const struct call_tree *calls)
{
	struct column callers = { 0 }, functions = { 0 }, inlined = { 0 }, module_of = { 0 };
	struct sums function_numbers = { 0 }, module_numbers = { 0 };
	json_t *names = json_array(), *modules = json_array();

	for (const struct sum *call = calls->kept.at; call < calls->kept.at + calls->kept.count; call++) {
		static const struct function left_out = { "[smaller calls]", "", UINT32_MAX, 0 };
		const struct function *function =
			call->item ? symbols_function(calls->profile->symbols, call->item / 2) : &left_out;
		size_t number = sums_add(&function_numbers, call->item / 2, 0, 0);

		column_add(&callers, call->group);
		column_add(&functions, (double)number);
		column_add(&inlined, call->item % 2);
		if (number < json_array_size(names))
			continue;

		size_t module = sums_add(&module_numbers, function->module, 0, 0);

		json_array_append_new(names, json_string(function->name));
		column_add(&module_of, (double)module);
		if (module == json_array_size(modules))
			json_array_append_new(modules, json_string(function->module_name));
	}
	sums_finish(&function_numbers);
	sums_finish(&module_numbers);
	return json_pack("{sI so so so so so so}", "count", (json_int_t)calls->kept.count, "caller",
	                 column_finish(&callers), "function", column_finish(&functions), "inlined", column_finish(&inlined),
	                 "names", names, "module", column_finish(&module_of), "modules", modules);
}
