#include "cli/profile/filter.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/model/run_events.h"
#include "cli/model/zone_search.h"
#include "cli/profile/allocation.h"
#include "config/word.h"
#include "recording/read/decode.h"

#define NAMES_OFFERED 12

/* Returns the kind of match to accept: exact if one of the strings in `names` matches so, otherwise loose. */
static enum zone_match best_match(const char *typed, const json_t *names)
{
	JSON_EACH (name, names)
		if (zone_search_match(typed, json_string_value(name)) == MATCH_NAME)
			return MATCH_NAME;
	return MATCH_LOOSE;
}

static void explain_absence(struct text *problem, const char *kind, const char *typed, const json_t *names)
{
	json_t *offered = json_object();

	text_format(problem, "the samples have no %s ", kind);
	word_cite(problem, typed);
	for (size_t i = 0; i < json_array_size(names) && json_object_size(offered) <= NAMES_OFFERED; i++) {
		const char *name = json_string_value(json_array_get(names, i));

		if (json_object_get(offered, name))
			continue;
		text_add(problem, json_object_size(offered) == 0 ? "; they have " : ", ");
		if (json_object_size(offered) < NAMES_OFFERED)
			word_cite(problem, name);
		else
			text_add(problem, "and more");
		json_object_set_new(offered, name, json_true());
	}
	json_decref(offered);
}

static bool has_samples_of(const struct samples *samples, double tid)
{
	struct samples_cursor cursor = { 0 };

	for (const struct placed_sample *sample; (sample = samples_next(samples, &cursor));)
		if (sample->tid == tid)
			return true;
	return false;
}

static bool find_threads(struct profile_filter *filter, const char *typed, const struct samples *samples,
                         struct text *problem)
{
	json_t *names = json_array();
	char kept[THREAD_NAME_BYTES];
	double tid;

	/* The kernel keeps only the start of a long name. */
	TEXT_COPY_PLAIN(kept, typed);
	for (size_t i = 0; i < samples->thread_count; i++)
		json_array_append_new(names, json_string(samples->threads[i].name));

	enum zone_match match = best_match(typed, names);

	for (size_t i = 0; i < samples->thread_count; i++)
		if (zone_search_match(typed, samples->threads[i].name) == match || strcmp(kept, samples->threads[i].name) == 0)
			*MEMORY_APPEND(filter->tids, filter->tid_count) = samples->threads[i].tid;
	if (text_parse_number(typed, &tid) && has_samples_of(samples, tid))
		*MEMORY_APPEND(filter->tids, filter->tid_count) = (int32_t)tid;
	if (filter->tid_count == 0)
		explain_absence(problem, "thread", typed, names);
	json_decref(names);
	return filter->tid_count > 0;
}

static bool find_zones(struct profile_filter *filter, const char *typed, const struct samples *samples,
                       struct text *problem)
{
	json_t *names = json_array();
	bool found = false;

	for (uint32_t zone = 1; zone <= samples->last_zone; zone++)
		json_array_append_new(names, json_string(samples->zones[zone].name));

	enum zone_match match = best_match(typed, names);

	filter->zones = memory_alloc(samples->last_zone + 1, sizeof(*filter->zones));
	for (uint32_t zone = 1; zone <= samples->last_zone; zone++) {
		filter->zones[zone] =
			filter->zones[samples->zones[zone].parent] || zone_search_match(typed, samples->zones[zone].name) == match;
		found |= filter->zones[zone];
	}
	if (!found)
		explain_absence(problem, "CPU zone", typed, names);
	json_decref(names);
	return found;
}

static void add_range(struct profile_filter *filter, struct range range, struct range bounds)
{
	*MEMORY_APPEND(filter->ranges, filter->range_count) =
		(struct range){ fmax(range.from_s, bounds.from_s), fmin(range.to_s, bounds.to_s) };
}

static bool find_segments(struct profile_filter *filter, const struct selection *selection,
                          const struct loaded_run *run, struct text *problem)
{
	struct loaded_run whole = *run;

	whole.is_part = false;
	whole.range = selection_of_all().range;

	json_t *run_events = run_events_read(&whole), *stretches = json_object_get(run_events, "stretches"),
		   *names = json_array();

	JSON_EACH (stretch, stretches)
		if (decode_is(stretch, "kind", "segment"))
			json_array_append(names, json_object_get(stretch, "name"));

	enum zone_match match = best_match(selection->segment, names);

	JSON_EACH (stretch, stretches)
		if (decode_is(stretch, "kind", "segment") &&
		    zone_search_match(selection->segment, decode_string(stretch, "name")) == match)
			add_range(filter, (struct range){ decode_number(stretch, "from"), decode_number(stretch, "to") },
			          selection->range);
	if (filter->range_count == 0)
		explain_absence(problem, "segment", selection->segment, names);
	json_decref(names);
	json_decref(run_events);
	return filter->range_count > 0;
}

static bool find_frame(uint64_t frame, const struct samples *samples, struct text *problem)
{
	for (size_t i = 0; i < samples->frames_count; i++)
		if (frame - samples->frames[i].first < samples->frames[i].count)
			return true;
	text_format(problem, "frame %" PRIu64 " was not sampled", frame);
	if (samples->frames_count > 0) {
		const struct sampled_frames *last = &samples->frames[samples->frames_count - 1];

		text_format(problem, "; the samples run from frame %" PRIu64 " to frame %" PRIu64, samples->frames[0].first,
		            last->first + last->count - 1);
	}
	return false;
}

bool filter_init(struct profile_filter *filter, const struct selection *selection, const struct loaded_run *run,
                 const struct samples *samples, struct text *problem)
{
	*filter = (struct profile_filter){ .only_slow = selection->only_slow, .frame = selection->frame };
	if (!selection->segment)
		add_range(filter, selection->range, selection->range);
	return (!selection->frame || find_frame(selection->frame, samples, problem)) &&
	       (!selection->thread || find_threads(filter, selection->thread, samples, problem)) &&
	       (!selection->zone || find_zones(filter, selection->zone, samples, problem)) &&
	       (!selection->segment || find_segments(filter, selection, run, problem));
}

void filter_finish(struct profile_filter *filter)
{
	free(filter->ranges);
	free(filter->tids);
	free(filter->zones);
}

bool filter_takes_frame(const struct profile_filter *filter, const struct placed_sample *sample)
{
	return (!filter->only_slow || sample->in_slow_frame) && (!filter->frame || sample->frame == filter->frame);
}

bool filter_takes_context(const struct profile_filter *filter, const struct placed_sample *sample)
{
	double t_s = ns_to_s(sample->t_ns);
	bool has_thread = !filter->tids, has_time = false;

	for (size_t i = 0; filter->tids && i < filter->tid_count; i++)
		has_thread |= filter->tids[i] == sample->tid;
	for (size_t i = 0; i < filter->range_count; i++)
		has_time |= t_s >= filter->ranges[i].from_s && t_s <= filter->ranges[i].to_s;
	return has_thread && has_time && (!filter->zones || filter->zones[sample->zone]);
}

double filter_count_in_context(const struct profile_filter *filter, const struct sampled_frames *frames)
{
	double start_s = ns_to_s(frames->start_t_ns), end_s = ns_to_s(frames->end_t_ns), within_s = 0;

	for (size_t i = 0; i < filter->range_count; i++)
		within_s += fmax(fmin(end_s, filter->ranges[i].to_s) - fmax(start_s, filter->ranges[i].from_s), 0);
	return within_s > 0 ? (double)frames->count * fmin(within_s / (end_s - start_s), 1) : 0;
}

double filter_count_frames(const struct profile_filter *filter, const struct sampled_frames *frames)
{
	if ((filter->only_slow && !frames->is_slow) || (filter->frame && filter->frame - frames->first >= frames->count))
		return 0;

	double count = filter_count_in_context(filter, frames);

	return filter->frame ? fmin(count, 1) : count;
}
