#include "core/places.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

#define SETTLE_NS (10 * NS_PER_S)
/* A load is this much read and this much allocated within a couple of seconds. */
#define LOAD_BYTES (16.0 * 1024 * 1024)
#define LOAD_FADE_NS (2.0 * NS_PER_S)

static struct place *visit(struct stutter_map *map, const char *name, bool is_segment)
{
	size_t at = 0;

	while (at < map->count && (map->places[at].is_segment != is_segment || strcmp(map->places[at].name, name) != 0))
		at++;
	/* The last two are kept for all later segments and all later scenes. */
	if (at == map->count && map->count >= PLACES_MAX - 2 && strcmp(name, "(others)") != 0)
		return visit(map, "(others)", is_segment);
	if (at == map->count) {
		map->places[map->count++].is_segment = is_segment;
		TEXT_COPY_PLAIN(map->places[at].name, name);
	}
	map->places[at].visits++;
	return &map->places[at];
}

bool places_summarize_segment(const struct places *places, const struct stats *stats, enum summary_reason reason,
                              int64_t t_ns, struct summary *summary)
{
	if (!places->segment_place)
		return false;
	stats_summarize(stats, summary);
	summary->scope = SCOPE_SEGMENT;
	summary->reason = reason;
	summary->since_t_ns = places->segment_t_ns;
	summary->t_ns = t_ns;
	memcpy(summary->name, places->segment_name, sizeof(summary->name));
	return true;
}

void places_end_segment(struct places *places, const struct places_listener *listener, enum summary_reason reason,
                        int64_t t_ns)
{
	struct summary summary;

	if (!places_summarize_segment(places, &places->segment_stats, reason, t_ns, &summary))
		return;
	listener->segment(listener->context, &summary);
	stats_clear(&places->segment_stats);
	places->segment_place = NULL;
}

void places_begin_segment(struct places *places, const struct places_listener *listener, const char *name, int64_t t_ns)
{
	places_end_segment(places, listener, REASON_ASKED, t_ns);

	struct text text = TEXT_ON(places->segment_name);

	places->segments++;
	places->segment_t_ns = t_ns;
	text_add(&text, name);
	if (!name[0]) {
		text_add(&text, "segment ");
		text_add_count(&text, places->segments);
	}
	places->segment_place = visit(&places->map, places->segment_name, true);
}

static void enter_scene(struct places *places, const char *name, int64_t t_ns)
{
	if (!places->scene_place && places->start.frames) {
		struct place *start = visit(&places->map, "(start)", false);

		start->frames += places->start.frames;
		start->length_ns += places->start.length_ns;
		memcpy(start->causes, places->start.causes, sizeof(start->causes));
	}
	places->scene = (struct scene_news){ .t_ns = t_ns, .step = SCENE_LOADED, .inferred = !places->game_names_scenes };
	TEXT_COPY_PLAIN(places->scene.name, name);
	places->scene_place = visit(&places->map, places->scene.name, false);
	places->is_settling = true;
	places->loaded_t_ns = t_ns;
}

void places_name_scene(struct places *places, const struct places_listener *listener, const char *name, int64_t t_ns)
{
	/* A game may say where it is in every frame. */
	if (places->game_names_scenes && strncmp(name, places->scene.name, sizeof(places->scene.name) - 4) == 0)
		return;
	places->game_names_scenes = true;
	enter_scene(places, name, t_ns);
	listener->scene(listener->context, &places->scene);
}

static bool is_loading(struct places *places, const struct judged_frame *frame)
{
	const struct work_mark *marks = frame->work.marks;
	double kept = exp(-(double)frame->length_ns / LOAD_FADE_NS);
	double allocated = (double)work_allocated_bytes(&frame->work);

	places->recent_read_bytes = places->recent_read_bytes * kept + (double)marks[WORK_FILE_READS].bytes;
	places->recent_allocated_bytes = places->recent_allocated_bytes * kept + allocated;
	return places->recent_read_bytes >= LOAD_BYTES && places->recent_allocated_bytes >= LOAD_BYTES;
}

static void follow_loads(struct places *places, const struct places_listener *listener,
                         const struct judged_frame *frame, int64_t t_ns)
{
	bool loads = is_loading(places, frame), begins = loads && !places->is_settling && !places->game_names_scenes;

	if (begins) {
		char name[32];
		struct text text = TEXT_ON(name);

		text_add(&text, "scene ");
		text_add_count(&text, ++places->inferred_scenes);
		enter_scene(places, name, t_ns - frame->length_ns);
	}
	if (loads) {
		places->is_settling = true;
		places->loaded_t_ns = t_ns;
		places->recent_read_bytes = places->recent_allocated_bytes = 0;
	}
	if (places->is_settling) {
		places->scene.read_bytes += frame->work.marks[WORK_FILE_READS].bytes;
		places->scene.allocated_bytes += frame->work.marks[WORK_ALLOCATIONS].bytes;
	}
	if (begins)
		listener->scene(listener->context, &places->scene);
	if (places->is_settling && t_ns - places->loaded_t_ns >= SETTLE_NS) {
		places->is_settling = false;
		places->scene.step = SCENE_SETTLED;
		places->scene.t_ns = t_ns;
		listener->scene(listener->context, &places->scene);
	}
}

static void add_to_place(struct place *place, const struct judged_frame *frame)
{
	place->frames += phase_is_play(frame->phase);
	place->length_ns += phase_is_play(frame->phase) ? frame->length_ns : 0;
	cause_loss_add(place->causes, frame);
}

void places_add_frame(struct places *places, const struct places_listener *listener, const struct judged_frame *frame)
{
	follow_loads(places, listener, frame, frame->t_ns);
	add_to_place(places->scene_place ? places->scene_place : &places->start, frame);
	if (places->segment_place) {
		add_to_place(places->segment_place, frame);
		stats_add(&places->segment_stats, frame);
	}
	places->map.t_ns = frame->t_ns;
}
