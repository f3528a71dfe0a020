/* The events that tell of one moment, and are written once or not at all. */
#include "recording/encode.h"
#include "recording/narrate.h"
#include "recording/writer.h"

void recording_add_slow(struct recording *recording, const struct slow_frame *slow, const struct anatomy *anatomy)
{
	struct journal *entry = writer_begin_entry(recording, TIER_DETAIL);

	if (!entry)
		return;
	if (!journal_takes(entry, TIER_ANATOMY))
		anatomy = NULL;
	encode_slow_in_full(&entry->json, slow, anatomy);
	narrate_slow(&entry->sentences, slow, anatomy);
	writer_commit_entry(recording, slow->t_ns);
}

void recording_add_episode(struct recording *recording, const struct episode *episode)
{
	/* A game that draws on demand is away as often as another stutters. */
	struct journal *entry = writer_begin_entry(recording, episode->phase == PHASE_AWAY ? TIER_DETAIL : TIER_ROUTINE);

	if (!entry)
		return;
	encode_episode(&entry->json, episode);
	narrate_episode(&entry->sentences, episode);
	writer_commit_entry(recording, episode->t_ns);
}

void recording_add_window(struct recording *recording, const struct window *window)
{
	struct journal *entry = writer_begin_entry(recording, TIER_DETAIL);

	if (!entry)
		return;
	encode_window(&entry->json, window);
	narrate_window(&entry->sentences, window);
	writer_commit_entry(recording, window->t_ns);
}

static void add_message(struct recording *recording, int64_t t_ns, const char *text, bool from_game)
{
	struct journal *entry = writer_begin_entry(recording, from_game ? TIER_DETAIL : TIER_ROUTINE);

	if (!entry)
		return;
	encode_message(&entry->json, t_ns, text, from_game);
	narrate_message(&entry->sentences, t_ns, text, from_game);
	writer_commit_entry(recording, t_ns);
}

void recording_add_message(struct recording *recording, int64_t t_ns, const char *text)
{
	add_message(recording, t_ns, text, false);
}

void recording_add_game_message(struct recording *recording, int64_t t_ns, const char *text)
{
	add_message(recording, t_ns, text, true);
}

void recording_add_scene(struct recording *recording, const struct scene_news *news)
{
	struct journal *entry = writer_begin_entry(recording, TIER_ROUTINE);

	if (!entry)
		return;
	encode_scene(&entry->json, news);
	narrate_scene(&entry->sentences, news);
	writer_commit_entry(recording, news->t_ns);
}

void recording_add_snapshot(struct recording *recording, const struct census *census, const char *scene_name)
{
	struct journal *entry = writer_begin_entry(recording, TIER_ROUTINE);

	if (!entry)
		return;
	encode_snapshot(&entry->json, census, scene_name);
	narrate_snapshot(&entry->sentences, census, scene_name);
	writer_commit_entry(recording, census->t_ns);
}

void recording_add_growth(struct recording *recording, const struct census_ranking *growth)
{
	struct journal *entry = writer_begin_entry(recording, TIER_ROUTINE);

	if (!entry)
		return;
	encode_ranking(&entry->json, "growth", growth);
	narrate_growth(&entry->sentences, growth);
	writer_commit_entry(recording, growth->t_ns);
}

void recording_add_crash(struct recording *recording, int64_t t_ns, int signal_number, int32_t tid, const char *module,
                         uint64_t offset)
{
	struct crash_site site = { t_ns, signal_number, tid, module ? module : "", offset };
	struct journal *entry = writer_begin_entry(recording, TIER_ESSENTIAL);

	if (!entry)
		return;
	encode_crash(&entry->json, &site);
	narrate_crash(&entry->sentences, &site);
	writer_commit_entry(recording, t_ns);
}
