#include "cli/html/code.h"

#include <inttypes.h>

#include "cli/annotate/annotation.h"
#include "cli/html/document.h"
#include "cli/profile/call_sites.h"
#include "cli/profile/filter.h"
#include "cli/profile/function_times.h"
#include "cli/profile/profile_findings.h"
#include "recording/read/decode.h"

#define STACKS_BYTES_MAX ((size_t)1000 * 1000)
#define ANNOTATIONS_BYTES_MAX ((size_t)3 * 1000 * 1000)
#define HOTTEST_OF_RUN 16
#define HOTTEST_OF_SLOW 8
#define PINNED_MAX 8

struct gallery {
	struct annotation_options options;
	json_t *annotations;
	size_t bytes;
	struct sums held; /* By function. */
};

/* Also adds the stutter's length to the functions that it is pinned on: its site's, and the one that holds that. */
static json_t *pack_stack(const struct profile *profile, uint32_t node, struct sums *pinned, double ms)
{
	const struct code_frame *frames[PROFILE_FRAMES_MAX];
	size_t count = profile_stack(profile, node, frames), site = sites_find(profile, frames, count), host = site;
	json_t *packed = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(packed, sites_pack(profile, frames[i]));
	while (frames[host]->is_inlined && host + 1 < count)
		host++;
	sums_add(pinned, 0, frames[host]->function, (int64_t)CLAMP(ms, 0, INT32_MAX));
	return json_pack("{so sI}", "frames", packed, "site", (json_int_t)site);
}

static json_t *pack_stacks(const struct profile *profile, const json_t *details, struct sums *pinned)
{
	json_t *stacks = json_object();

	for (size_t i = 0, bytes = 0; i < json_array_size(details) && bytes < STACKS_BYTES_MAX; i++) {
		const json_t *event = json_array_get(json_array_get(details, i), 1);
		uint32_t node = findings_node(profile, decode_count(event, "stack_id"));
		char key[16];

		if (node == 0)
			continue;

		json_t *stack = pack_stack(profile, node, pinned, decode_number(event, "ms"));

		snprintf(key, sizeof(key), "%" PRIu32, node);
		bytes += json_object_get(stacks, key) ? 0 : document_size_of(stack);
		json_object_set_new(stacks, key, stack);
	}
	return stacks;
}

static void add_annotation(struct gallery *gallery, const struct profile *profile, const struct cost *stacks,
                           uint32_t function)
{
	json_t *annotation = annotation_create(profile, stacks, function, &gallery->options, TEXT_DISCARDED);

	if (!annotation)
		return;
	json_object_set_new(annotation, "only_slow", json_boolean(profile->selection.only_slow));

	size_t bytes = document_size_of(annotation);

	if (gallery->bytes + bytes <= ANNOTATIONS_BYTES_MAX) {
		gallery->bytes += bytes;
		json_array_append(gallery->annotations, annotation);
		sums_add(&gallery->held, 0, function, 0);
	}
	json_decref(annotation);
}

static void add_chosen(struct gallery *gallery, const struct profile *profile, const struct sums *chosen)
{
	struct cost *stacks = chosen->count > 0 ? cost_of_stacks(profile) : NULL;

	for (size_t i = 0; i < chosen->count; i++)
		add_annotation(gallery, profile, stacks, chosen->at[i].item);
	free(stacks);
}

static void add_hottest(struct sums *chosen, const struct function_times *totals, enum totals_part part, size_t most)
{
	struct sums ranked = { 0 };

	for (uint32_t function = 1; function <= totals->last_function; function++)
		if (totals->functions[function].self.ns[part] > 0)
			sums_add(&ranked, 0, function, totals->functions[function].self.ns[part]);
	sums_rank(&ranked);
	for (size_t i = 0; i < MIN(ranked.count, most); i++)
		sums_add(chosen, 0, ranked.at[i].item, 0);
	sums_finish(&ranked);
}

/* The slow frames come first, as the room may run out. */
static void add_annotations(struct gallery *gallery, const struct loaded_run *loaded, struct sums *pinned)
{
	struct profile slow = *loaded->profile;
	struct sums of_slow = { 0 }, of_run = { 0 };
	struct function_times totals;

	function_times_init(&totals, loaded->profile);
	sums_rank(pinned);
	for (size_t i = 0; i < MIN(pinned->count, PINNED_MAX); i++)
		sums_add(&of_slow, 0, pinned->at[i].item, 0);
	add_hottest(&of_slow, &totals, TOTALS_SLOW, HOTTEST_OF_SLOW);
	add_hottest(&of_run, &totals, TOTALS_SELECTED, HOTTEST_OF_RUN);
	function_times_finish(&totals);

	slow.selection.only_slow = true;
	slow.filter = filter_create(&slow.selection, loaded, slow.samples, TEXT_DISCARDED);
	if (slow.filter)
		add_chosen(gallery, &slow, &of_slow);
	add_chosen(gallery, loaded->profile, &of_run);
	filter_destroy(slow.filter);
	sums_finish(&of_slow);
	sums_finish(&of_run);
}

json_t *code_pack(const struct loaded_run *loaded, const json_t *details, const struct annotation_options *options)
{
	struct gallery gallery = { .annotations = json_array() };
	struct sums pinned = { 0 };
	json_t *stacks = pack_stacks(loaded->profile, details, &pinned);
	char run[PATH_MAX];

	if (options) {
		gallery.options = *options;
		gallery.options.with_timings = gallery.options.with_att_text = true;
		add_annotations(&gallery, loaded, &pinned);
	}
	TEXT_COPY_PLAIN(run, loaded->path);

	json_t *packed = json_pack("{ss so so sI}", "run", run, "stacks", stacks, "annotations", gallery.annotations,
	                           "functions", (json_int_t)gallery.held.count);

	sums_finish(&pinned);
	sums_finish(&gallery.held);
	return packed;
}

const char *code_words(const json_t *packed)
{
	const json_t *annotations = json_object_get(packed, "annotations");

	JSON_EACH (annotation, annotations)
		JSON_EACH (block, json_object_get(annotation, "source"))
			JSON_EACH (line, json_object_get(block, "lines"))
				if (json_object_get(line, "text"))
					return "the source code and assembly";
	return json_array_size(annotations) > 0 ? "the assembly" : NULL;
}
