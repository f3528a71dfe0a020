#include "cli/model/run_events.h"

#include <math.h>
#include <string.h>

#include "recording/read/decode.h"

/* Shorter episodes are left out, because they would crowd out the segments and scenes. */
#define EPISODE_S_MIN 0.25

static double time_of(const json_t *event)
{
	return decode_number(event, "t");
}

static void add_stretch(json_t *run_events, const struct range *range, const char *kind, const json_t *event,
                        double from_s, double to_s)
{
	const char *name = json_string_value(json_object_get(event, event_is(event, "episode") ? "phase" : "name"));

	from_s = fmax(fmax(from_s, range->from_s), 0);
	to_s = fmin(to_s, range->to_s);
	if (from_s < to_s)
		json_array_append_new(
			json_object_get(run_events, "stretches"),
			json_pack("{ss ss sf sf}", "kind", kind, "name", name ? name : kind, "from", from_s, "to", to_s));
}

/* Returns when a segment or an episode began. `since_t` is preferred, because `seconds` sums only frames, and so misses
 * time in which the game did not present. */
static double start_s(const json_t *summary)
{
	const json_t *since = json_object_get(summary, "since_t");

	return json_is_number(since) ? json_number_value(since) : time_of(summary) - decode_number(summary, "seconds");
}

static void add_event(json_t *run_events, const struct range *range, json_t *event)
{
	double t_s = time_of(event);
	bool is_census = event_is(event, "census");

	if (event_is(event, "summary") && decode_is(event, "scope", "segment"))
		add_stretch(run_events, range, "segment", event, start_s(event), t_s);
	else if (event_is(event, "episode") && time_of(event) - start_s(event) >= EPISODE_S_MIN)
		add_stretch(run_events, range, "episode", event, start_s(event), t_s);
	else if (event_is(event, "map"))
		json_object_set(run_events, "map", event);
	else if (is_census && run_summary_replaces_growth(event, json_object_get(run_events, "ranking")))
		json_object_set(run_events, "ranking", event);
	else if (t_s < range->from_s || t_s > range->to_s)
		return;
	else if (is_census && decode_is(event, "kind", "snapshot"))
		json_array_append(json_object_get(run_events, "snapshots"), event);
	else if (event_is(event, "message") || event_is(event, "capture") || event_is(event, "crash") ||
	         (event_is(event, "scene") && decode_is(event, "step", "settled")))
		json_array_append(json_object_get(run_events, "moments"), event);
}

/* A scene lasts from its load until the next scene's load, or until the run's end. */
static void add_events(json_t *run_events, const struct loaded_run *run, struct reader *reader)
{
	const struct series *series = &run->series;
	double end_s = series->count > 0 ? series->frames[series->count - 1].t_s : 0;
	struct range range = run_events_range(run);
	json_t *scene = NULL;

	for (json_t *event; (event = reader_next(reader));) {
		end_s = fmax(end_s, time_of(event));
		add_event(run_events, &range, event);
		if (!event_is(event, "scene") || !decode_is(event, "step", "loaded"))
			continue;
		if (scene)
			add_stretch(run_events, &range, "scene", scene, time_of(scene), time_of(event));
		json_decref(scene);
		scene = json_incref(event);
	}
	if (scene)
		add_stretch(run_events, &range, "scene", scene, time_of(scene), end_s);
	json_decref(scene);
	if (run->is_part) {
		json_object_del(run_events, "map");
		json_object_del(run_events, "ranking");
	}
}

struct range run_events_range(const struct loaded_run *run)
{
	const struct series *series = &run->series;
	struct range range = run->range;

	if (run->is_part && series->count > 0) {
		range.from_s = fmax(range.from_s, series_start_s(series));
		range.to_s = fmin(range.to_s, series->frames[series->count - 1].t_s);
	}
	return range;
}

json_t *run_events_read(const struct loaded_run *run)
{
	json_t *run_events = json_pack("{s[] s[] s[]}", "stretches", "moments", "snapshots");

	if (!run_events || !run->events[0])
		return run_events;

	struct reader *reader = reader_create(run->events, TEXT_DISCARDED);

	if (reader)
		add_events(run_events, run, reader);
	if (!reader || reader_failed(reader)) {
		json_decref(run_events);
		run_events = NULL;
	}
	reader_destroy(reader);
	return run_events;
}
