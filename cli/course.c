#include "cli/course.h"

#include <math.h>
#include <string.h>

#include "recording/decode.h"

/* Shorter ones would crowd out the segments and scenes. */
#define EPISODE_S_MIN 0.25

static double time_of(const json_t *event)
{
	return json_number_value(json_object_get(event, "t"));
}

static void add_stretch(json_t *course, const struct range *range, const char *kind, const json_t *event, double from_s,
                        double to_s)
{
	const char *name = json_string_value(json_object_get(event, event_is(event, "episode") ? "phase" : "name"));

	from_s = fmax(fmax(from_s, range->from_s), 0);
	to_s = fmin(to_s, range->to_s);
	if (from_s < to_s)
		json_array_append_new(
			json_object_get(course, "stretches"),
			json_pack("{ss ss sf sf}", "kind", kind, "name", name ? name : kind, "from", from_s, "to", to_s));
}

bool course_replaces_growth(const json_t *census, const json_t *held)
{
	return (decode_is(census, "kind", "ranking") || decode_is(census, "kind", "growth")) &&
	       time_of(census) >= time_of(held);
}

/* Of a segment or an episode. Its frames alone fall short of it where the game stopped presenting. */
static double start_s(const json_t *summary)
{
	const json_t *since = json_object_get(summary, "since_t");

	return json_is_number(since) ? json_number_value(since)
	                             : time_of(summary) - json_number_value(json_object_get(summary, "seconds"));
}

static void add_event(json_t *course, const struct range *range, json_t *event)
{
	double t_s = time_of(event);
	bool is_census = event_is(event, "census");

	if (event_is(event, "summary") && decode_is(event, "scope", "segment"))
		add_stretch(course, range, "segment", event, start_s(event), t_s);
	else if (event_is(event, "episode") && time_of(event) - start_s(event) >= EPISODE_S_MIN)
		add_stretch(course, range, "episode", event, start_s(event), t_s);
	else if (event_is(event, "map"))
		json_object_set(course, "map", event);
	else if (is_census && course_replaces_growth(event, json_object_get(course, "ranking")))
		json_object_set(course, "ranking", event);
	else if (t_s < range->from_s || t_s > range->to_s)
		return;
	else if (is_census && decode_is(event, "kind", "snapshot"))
		json_array_append(json_object_get(course, "snapshots"), event);
	else if (event_is(event, "message") || event_is(event, "capture") || event_is(event, "crash") ||
	         (event_is(event, "scene") && decode_is(event, "step", "settled")))
		json_array_append(json_object_get(course, "moments"), event);
}

/* A scene lasts from its load until the next, or the run's end. */
static void add_events(json_t *course, const struct subject *subject, struct reader *reader)
{
	const struct series *series = &subject->series;
	double end_s = series->count > 0 ? series->frames[series->count - 1].t_s : 0;
	struct range range = course_range(subject);
	json_t *scene = NULL;

	for (json_t *event; (event = reader_next(reader));) {
		end_s = fmax(end_s, time_of(event));
		add_event(course, &range, event);
		if (!event_is(event, "scene") || !decode_is(event, "step", "loaded"))
			continue;
		if (scene)
			add_stretch(course, &range, "scene", scene, time_of(scene), time_of(event));
		json_decref(scene);
		scene = json_incref(event);
	}
	if (scene)
		add_stretch(course, &range, "scene", scene, time_of(scene), end_s);
	json_decref(scene);
	if (subject->is_part) {
		json_object_del(course, "map");
		json_object_del(course, "ranking");
	}
}

struct range course_range(const struct subject *subject)
{
	const struct series *series = &subject->series;
	struct range range = subject->range;

	if (subject->is_part && series->count > 0) {
		range.from_s = fmax(range.from_s, series_start_s(series));
		range.to_s = fmin(range.to_s, series->frames[series->count - 1].t_s);
	}
	return range;
}

json_t *course_read(const struct subject *subject)
{
	json_t *course = json_pack("{s[] s[] s[]}", "stretches", "moments", "snapshots");

	if (!course || !subject->events[0])
		return course;

	char buffer[LOG_LINE_BYTES];
	struct text problem = TEXT_ON(buffer);
	struct reader *reader = reader_create(subject->events, &problem);

	if (reader)
		add_events(course, subject, reader);
	if (!reader || reader_failed(reader)) {
		json_decref(course);
		course = NULL;
	}
	reader_destroy(reader);
	return course;
}
