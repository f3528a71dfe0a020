/* The events that tell of one moment, and are written once or not at all. */
#include "recording/events/encode.h"
#include "recording/events/log_text.h"
#include "recording/write/recording_private.h"

void recording_add_slow(struct recording *recording, const struct slow_frame *slow,
                        const struct frame_breakdown *breakdown)
{
	struct journal *entry = recording_begin_entry(recording, TIER_DETAIL);

	if (!entry)
		return;
	if (!journal_takes(entry, TIER_BREAKDOWN))
		breakdown = NULL;
	encode_slow_in_full(&entry->json, slow, breakdown);
	log_text_slow(&entry->sentences, slow, breakdown);
	recording_commit_entry(recording, slow->t_ns);
}

void recording_add_episode(struct recording *recording, const struct episode *episode)
{
	/* A game that draws on demand is away as often as another stutters. */
	struct journal *entry = recording_begin_entry(recording, episode->phase == PHASE_AWAY ? TIER_DETAIL : TIER_ROUTINE);

	if (!entry)
		return;
	encode_episode(&entry->json, episode);
	log_text_episode(&entry->sentences, episode);
	recording_commit_entry(recording, episode->t_ns);
}

void recording_add_window(struct recording *recording, const struct window *window)
{
	struct journal *entry = recording_begin_entry(recording, TIER_DETAIL);

	if (!entry)
		return;
	encode_window(&entry->json, window);
	log_text_window(&entry->sentences, window);
	recording_commit_entry(recording, window->t_ns);
}

void recording_copy_event(struct recording *recording, int64_t t_ns, const char *type, const char *json)
{
	struct journal *entry = recording_begin_entry(recording, TIER_ROUTINE);

	if (!entry)
		return;
	text_add(&entry->json, json);
	log_text_stamp(&entry->sentences, t_ns);
	text_add(&entry->sentences, "An event was copied from the run's own recording: ");
	text_add_plain(&entry->sentences, type);
	if (!entry->json.cut)
		recording_commit_entry(recording, t_ns);
}

static void add_message(struct recording *recording, int64_t t_ns, const char *text, bool from_game)
{
	struct journal *entry = recording_begin_entry(recording, from_game ? TIER_DETAIL : TIER_ROUTINE);

	if (!entry)
		return;
	encode_message(&entry->json, t_ns, text, from_game);
	log_text_message(&entry->sentences, t_ns, text, from_game);
	recording_commit_entry(recording, t_ns);
}

void recording_add_message(struct recording *recording, int64_t t_ns, const char *text)
{
	add_message(recording, t_ns, text, false);
}

void recording_add_game_message(struct recording *recording, int64_t t_ns, const char *text)
{
	add_message(recording, t_ns, text, true);
}

void recording_add_scene(struct recording *recording, const struct scene_event *event)
{
	struct journal *entry = recording_begin_entry(recording, TIER_ROUTINE);

	if (!entry)
		return;
	encode_scene(&entry->json, event);
	log_text_scene(&entry->sentences, event);
	recording_commit_entry(recording, event->t_ns);
}

void recording_add_snapshot(struct recording *recording, const struct resource_counts *counts, const char *scene_name)
{
	struct journal *entry = recording_begin_entry(recording, TIER_ROUTINE);

	if (!entry)
		return;
	encode_snapshot(&entry->json, counts, scene_name);
	log_text_snapshot(&entry->sentences, counts, scene_name);
	recording_commit_entry(recording, counts->t_ns);
}

void recording_add_growth(struct recording *recording, const struct resource_ranking *growth)
{
	struct journal *entry = recording_begin_entry(recording, TIER_ROUTINE);

	if (!entry)
		return;
	encode_ranking(&entry->json, "growth", growth);
	log_text_growth(&entry->sentences, growth);
	recording_commit_entry(recording, growth->t_ns);
}

void recording_add_crash(struct recording *recording, int64_t t_ns, int signal_number, int32_t tid, const char *module,
                         uint64_t offset)
{
	struct crash_site site = { t_ns, signal_number, tid, module ? module : "", offset };
	struct journal *entry = recording_begin_entry(recording, TIER_ESSENTIAL);

	if (!entry)
		return;
	encode_crash(&entry->json, &site);
	log_text_crash(&entry->sentences, &site);
	recording_commit_entry(recording, t_ns);
}
