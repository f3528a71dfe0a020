#include "cli/digest.h"

#include <stdlib.h>
#include <string.h>

#include "cli/course.h"
#include "cli/digest_losses.h"
#include "core/sorted.h"
#include "recording/decode.h"
#include "recording/encode.h"

void digest_list_event(struct digest *digest, const char *key, json_t *event)
{
	if (!json_object_get(digest->course, key))
		json_object_set_new(digest->course, key, json_array());

	json_t *list = json_object_get(digest->course, key);

	if (json_array_size(list) < DIGEST_LIST_MAX)
		json_array_append(list, event);
}

static void add_message(struct digest *digest, const json_t *event)
{
	const char *text = json_string_value(json_object_get(event, "text"));

	if (text && digest->message_count++ < DIGEST_MESSAGES_MAX) {
		struct log_line *message = &digest->messages[digest->message_count - 1];

		message->at_ns = decode_time_ns(event);
		TEXT_COPY_PLAIN(message->text, text);
	}
}

/* Each of a trial's results replaces the one before. */
static void add_trial(struct digest *digest, json_t *event)
{
	json_t *trials = json_object_get(digest->course, "ab");
	size_t last = json_array_size(trials) - 1;

	if (trials && decode_count(json_array_get(trials, last), "trial") == decode_count(event, "trial"))
		json_array_set(trials, last, event);
	else
		digest_list_event(digest, "ab", event);
}

/* The map, the ranking and a trial sum up the run so far, so they say nothing of a part. */
static void add_to_course(struct digest *digest, json_t *event, bool is_whole)
{
	if (event_is(event, "message") && decode_is(event, "from", "game"))
		digest_list_event(digest, "game_messages", event);
	else if (event_is(event, "message"))
		add_message(digest, event);
	else if (event_is(event, "summary") && decode_is(event, "scope", "segment"))
		digest_list_event(digest, "segments", event);
	else if (event_is(event, "scene"))
		digest_list_event(digest, "scenes", event);
	else if (event_is(event, "capture"))
		digest_list_event(digest, "captures", event);
	else if (event_is(event, "placement"))
		digest_list_event(digest, "placement", event);
	else if (is_whole && event_is(event, "ab") && !decode_is(event, "kind", "block"))
		add_trial(digest, event);
	else if (event_is(event, "crash") || (is_whole && event_is(event, "end")))
		json_object_set(digest->course, decode_string(event, "type"), event);
	else if (event_is(event, "summary") && decode_is(event, "reason", "crash"))
		digest->frames_at_crash = (int64_t)decode_count(event, "frames");
	else if (event_is(event, "summary") && decode_is(event, "reason", "device-lost"))
		digest->frames_at_loss = (int64_t)decode_count(event, "frames");
	else if (is_whole && event_is(event, "map"))
		json_object_set(digest->course, "map", json_object_get(event, "places"));
	else if (event_is(event, "census") && (is_whole || decode_is(event, "kind", "growth")) &&
	         course_replaces_growth(event, json_object_get(digest->course, "growth")))
		json_object_set(digest->course, "growth", event);
}

static void set_start(struct digest *digest, json_t *event)
{
	digest->start_event = json_incref(event);
	decode_start(event, &digest->run);
}

static void offer_summary(struct digest *digest, json_t *event)
{
	if (!event || summary_later(digest->summary_event, event) != event)
		return;
	json_incref(event);
	json_decref(digest->summary_event);
	digest->summary_event = event;
	decode_summary(event, &digest->summary);
	digest->run_frames = digest->summary.frames;
	digest->end_ns = MAX(digest->end_ns, digest->summary.t_ns);
}

static int compare_stutters(const void *left, const void *right)
{
	const struct stutter *a = left, *b = right;

	return ORDER_OF(a->t_ns, b->t_ns);
}

static void shift_stutters(struct digest *digest, int64_t by_ns)
{
	for (size_t i = 0; i < digest->stutter_count; i++)
		digest->stutters[i].t_ns += by_ns;
}

/* Fading goes by thirds of the time that was looked at, which need not begin with the run. */
static bool find_patterns(struct digest *digest, int64_t start_ns)
{
	shift_stutters(digest, -start_ns);

	bool found = patterns_find(digest->stutters, digest->stutter_count, digest->end_ns - start_ns, &digest->patterns);

	shift_stutters(digest, start_ns);
	for (size_t i = 0; i < digest->patterns.count; i++) {
		struct pattern *pattern = &digest->patterns.found[i];

		if (pattern->kind == PATTERN_PERIODIC) {
			pattern->periodic.first_ns += start_ns;
			pattern->periodic.last_ns += start_ns;
		}
	}
	return found;
}

/* The rates come from the frames, and the causes from the stutters that were gathered. */
static bool conclude_from_frames(struct digest *digest, const struct series *series)
{
	struct summary summary;
	char buffer[EVENT_BYTES];
	struct text json = TEXT_ON(buffer);

	if (!series_summarize(series, &summary))
		return false;
	memcpy(summary.causes, digest->summary.causes, sizeof(summary.causes));
	memcpy(summary.worst, digest->summary.worst, sizeof(summary.worst));
	summary.worst_count = digest->summary.worst_count;
	summary.phases.slowdowns = digest->summary.phases.slowdowns;
	digest->summary = summary;
	digest->is_sampled = series->is_sampled;
	digest->end_ns = summary.t_ns;
	encode_summary(&json, &summary);
	digest->summary_event = json_loads(buffer, 0, NULL);

	return digest->summary_event && find_patterns(digest, (int64_t)(series_start_s(series) * (double)NS_PER_S));
}

static void add_zones(struct digest *digest, const json_t *event)
{
	static const char *const keys[] = { "zones",     "zone_frames",     "zones_dropped",     "zones_omitted",
		                                "cpu_zones", "cpu_zone_frames", "cpu_zones_dropped", "cpu_zones_omitted" };

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		json_object_set(digest->course, keys[i], json_object_get(event, keys[i]));
}

/* False if out of memory. */
static bool gather(struct digest *digest, struct reader *reader, const struct digest_part *part)
{
	set_start(digest, reader_start(reader));
	for (json_t *event; (event = reader_next(reader));) {
		int64_t t_ns = decode_time_ns(event);

		digest->end_ns = MAX(digest->end_ns, t_ns);
		if (event_is(event, "slow")) {
			if ((!part || digest_is_among(part->series, event)) &&
			    !digest_add_slow_event(digest, event, part && part->counts_all))
				return false;
		} else if (event_is(event, "episode")) {
			digest_add_episode(digest, event, part ? part->series : NULL, part && part->counts_all);
		} else if (!part || (ns_to_s(t_ns) >= part->from_s && ns_to_s(t_ns) <= part->to_s)) {
			add_to_course(digest, event, !part);
		}
	}
	digest->damage = reader_damage(reader);
	if (part && part->counts_all && !digest_add_absences(digest, part->series))
		return false;
	if (digest->stutter_count > 0)
		qsort(digest->stutters, digest->stutter_count, sizeof(*digest->stutters), compare_stutters);
	if (part) {
		digest->leaves_out_zones = reader_zones(reader) != NULL;
		digest->leaves_out_counters = json_object_get(reader_summary(reader), "counters") != NULL;
		digest->run_frames = decode_count(reader_summary(reader), "frames");
		if (!part->counts_all)
			digest_mark_frames(digest, part->series);
		return conclude_from_frames(digest, part->series);
	}
	add_zones(digest, reader_zones(reader));
	offer_summary(digest, reader_summary(reader));
	return find_patterns(digest, 0);
}

static struct digest *create_empty(void)
{
	struct digest *digest = calloc(1, sizeof(*digest));

	if (digest) {
		decode_summary(NULL, &digest->summary);
		digest->course = json_object();
		digest->episodes = json_array();
		digest->frames_at_crash = digest->frames_at_loss = ABSENT;
	}
	return digest;
}

struct digest *digest_create_imported(const struct series *series, struct text *problem)
{
	struct digest *digest = create_empty();

	if (!digest || !digest_add_found_losses(digest, series) || !conclude_from_frames(digest, series)) {
		text_add(problem, "out of memory");
		digest_destroy(digest);
		return NULL;
	}
	digest->start_event =
		json_pack("{ss* ss* ss* ss*}", "game", series->game[0] ? series->game : NULL, "gpu",
	              series->gpu[0] ? series->gpu : NULL, "cpu", series->machine.cpu[0] ? series->machine.cpu : NULL,
	              "driver", series->driver[0] ? series->driver : NULL);
	decode_start(digest->start_event, &digest->run);
	return digest;
}

struct digest *digest_create(const char *path, const struct digest_part *part, struct text *problem)
{
	struct reader *reader = reader_create(path, problem);

	if (!reader)
		return NULL;

	struct digest *digest = create_empty();
	bool gathered = digest && gather(digest, reader, part);

	if (!gathered)
		text_add(problem, "out of memory");
	if (!gathered || reader_failed(reader)) {
		digest_destroy(digest);
		digest = NULL;
	}
	reader_destroy(reader);
	return digest;
}

static struct digest *create_without_folder(json_t *start, json_t *summary, struct text *problem)
{
	struct digest *digest = create_empty();

	if (!digest) {
		text_add(problem, "out of memory");
		return NULL;
	}
	set_start(digest, start);
	offer_summary(digest, summary);
	digest_blame_worst(digest);
	return digest;
}

struct digest *digest_create_notified(const struct notify_slot *slot, struct text *problem)
{
	json_t *start = json_loads(slot->start, 0, NULL), *summary = json_loads(slot->summary, 0, NULL);
	struct digest *digest = slot->folder[0] ? digest_create(slot->folder, NULL, problem) : NULL;

	if (digest)
		offer_summary(digest, summary); /* The folder's disk may have filled. */
	else if (event_is(start, "start"))
		digest = create_without_folder(start, summary, problem);
	else if (problem->length == 0)
		text_add(problem, "a run's summary did not arrive whole");
	json_decref(start);
	json_decref(summary);
	return digest;
}

void digest_destroy(struct digest *digest)
{
	if (!digest)
		return;
	json_decref(digest->start_event);
	json_decref(digest->summary_event);
	json_decref(digest->course);
	json_decref(digest->episodes);
	gpu_stutters_finish(&digest->gpu_stutters);
	free(digest->stutters);
	free(digest);
}
