/* Writes the run's summary, zones, map and ranking. The latest of each must be on disk however the run ends. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recording/events/encode.h"
#include "recording/events/log_text.h"
#include "recording/write/recording_private.h"

/* Removes the event that began at `length` if it was cut, or left no room for the closing bracket. */
static void drop_if_cut(struct text *json, size_t length)
{
	if (!json->cut && json->length + sizeof("]") < json->capacity)
		return;
	json->data[json->length = length] = '\0';
	json->cut = false;
}

void recording_set_checkpoint(struct recording *recording, const struct checkpoint *checkpoint,
                              const struct resource_ranking *ranking)
{
	if (!recording_has_folder(recording))
		return;

	struct text json = TEXT_ON(recording->checkpoint);

	text_format(&json, ",\"last_frame\":%" PRIu64 "%s,\"open\":[", checkpoint->last_frame,
	            checkpoint->device_destroyed ? ",\"device_destroyed\":true" : "");
	if (ranking)
		encode_ranking(&json, "ranking", ranking);

	size_t length = json.length;

	for (size_t i = 0; i < checkpoint->unsettled.slow_count; i++)
		encode_slow(&json, &checkpoint->unsettled.slow[i], NULL);
	if (checkpoint->unsettled.episode.frames)
		encode_episode(&json, &checkpoint->unsettled.episode);
	drop_if_cut(&json, length);
	length = json.length;
	if (checkpoint->has_segment)
		encode_summary(&json, &checkpoint->segment);
	drop_if_cut(&json, length);
	length = json.length;
	if (checkpoint->map.count)
		encode_map(&json, &checkpoint->map);
	drop_if_cut(&json, length);
	text_add(&json, "]");
}

void recording_add_ranking(struct recording *recording, const struct resource_ranking *ranking)
{
	if (!recording_has_folder(recording))
		return;

	struct journal *entry = recording_begin_entry(recording, recording->ended ? TIER_ESSENTIAL : TIER_ROUTINE);

	recording->has_deferred_ranking = !entry;
	if (!entry) {
		memmove(&recording->ranking, ranking, sizeof(*ranking));
		return;
	}
	encode_ranking(&entry->json, "ranking", ranking);
	log_text_ranking(&entry->sentences, ranking);
	recording_commit_entry(recording, ranking->t_ns);
}

void recording_add_map(struct recording *recording, const struct stutter_map *map)
{
	if (!recording_has_folder(recording))
		return;

	struct journal *entry = recording_begin_entry(recording, recording->ended ? TIER_ESSENTIAL : TIER_ROUTINE);

	recording->has_deferred_map = !entry;
	if (!entry) {
		memmove(&recording->map, map, sizeof(*map));
		return;
	}
	encode_map(&entry->json, map);
	log_text_map(&entry->sentences, map);
	recording_commit_entry(recording, map->t_ns);
}

/* Encodes the summary in the journal's buffer, even if the journal accepts no more entries. */
static struct text *encode_entry(struct recording *recording, const struct summary *summary)
{
	journal_begin(&recording->journal, TIER_ESSENTIAL);
	encode_summary(&recording->journal.json, summary);
	return &recording->journal.json;
}

static void replace_recovered(struct recording *recording, const struct summary *summary)
{
	if (recording->recovered.descriptor < 0)
		return;

	struct text *json = encode_entry(recording, summary);

	if (recording->checkpoint[0] && json->length + strlen(recording->checkpoint) < EVENT_BYTES - 1) {
		json->length--;
		text_format(json, "%s}", recording->checkpoint);
	}
	if (!outfile_overwrite(&recording->recovered, json))
		recording_overwrite_failed(recording);
}

static bool append_summary(struct recording *recording, const struct summary *summary, enum journal_tier tier)
{
	struct journal *entry = recording_begin_entry(recording, tier);

	if (!entry)
		return false;
	encode_summary(&entry->json, summary);
	log_text_summary(&entry->sentences, summary);
	return recording_commit_entry(recording, summary->t_ns);
}

static void add_deferred(struct recording *recording)
{
	if (recording->has_deferred_map)
		recording_add_map(recording, &recording->map);
	if (recording->has_deferred_ranking)
		recording_add_ranking(recording, &recording->ranking);
}

static void add_run_summary(struct recording *recording, const struct summary *summary)
{
	bool is_end = summary->reason == REASON_EXIT || summary->reason == REASON_CRASH;

	if (recording->notify.file.descriptor >= 0)
		notify_update(&recording->notify, encode_entry(recording, summary));
	if (is_end) {
		recording->ended = true;
		add_deferred(recording);
	}

	bool appended = summary->reason != REASON_RECOVERED &&
	                append_summary(recording, summary, is_end ? TIER_ESSENTIAL : TIER_ROUTINE);

	if (!appended)
		replace_recovered(recording, summary);
	recording->checkpoint[0] = '\0';
	if (summary->reason != REASON_EXIT)
		return;
	recording->exited = true;
	if (appended && recording->recovered.descriptor >= 0)
		unlinkat(recording->folder, RECOVERED_FILE, 0);
	outfile_close(&recording->recovered);
	if (recording_has_folder(recording))
		flight_trim(&recording->flight);
}

void recording_add_summary(struct recording *recording, const struct summary *summary)
{
	if (!recording || (recording->exited && summary->reason == REASON_RECOVERED))
		return;
	if (summary->scope == SCOPE_RUN)
		add_run_summary(recording, summary);
	else
		append_summary(recording, summary, TIER_ROUTINE);
}

static bool append_zones(struct recording *recording, int64_t t_ns, const struct zone_table *gpu,
                         const struct zone_table *cpu)
{
	struct journal *entry = recording_begin_entry(recording, TIER_ESSENTIAL);

	if (!entry)
		return false;
	entry->json = text_on(recording->zones_event, EVENT_LINE_BYTES_MAX);
	encode_zones(&entry->json, t_ns, gpu, cpu);
	log_text_zones(&entry->sentences, t_ns, gpu, cpu);
	return recording_commit_entry(recording, t_ns);
}

static bool open_zones(struct recording *recording)
{
	if (recording->zones.descriptor < 0 && outfile_create(&recording->zones, recording->folder, ZONES_FILE))
		outfile_reserve(&recording->zones, EVENT_LINE_BYTES_MAX);
	return recording->zones.descriptor >= 0;
}

void recording_set_zones(struct recording *recording, int64_t t_ns, const struct zone_table *gpu,
                         const struct zone_table *cpu, bool is_last)
{
	if (!recording_has_folder(recording) || (!gpu && !cpu) || (recording->exited && !is_last))
		return;
	if (!recording->zones_event && !(recording->zones_event = malloc(EVENT_LINE_BYTES_MAX))) {
		recording_overwrite_failed(recording);
		return;
	}
	if (is_last && append_zones(recording, t_ns, gpu, cpu)) {
		if (recording->zones.descriptor >= 0)
			unlinkat(recording->folder, ZONES_FILE, 0);
		outfile_close(&recording->zones);
		return;
	}

	struct text json = text_on(recording->zones_event, EVENT_LINE_BYTES_MAX);

	encode_zones(&json, t_ns, gpu, cpu);
	if (!open_zones(recording) || !outfile_overwrite(&recording->zones, &json))
		recording_overwrite_failed(recording);
}
