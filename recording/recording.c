#include "recording/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "recording/capture_files.h"
#include "recording/encode.h"
#include "recording/folder.h"
#include "recording/frames_csv.h"
#include "recording/journal.h"
#include "recording/narrate.h"
#include "recording/notify.h"
#include "recording/prune.h"

struct recording {
	struct run_info run;
	char path[PATH_MAX];
	int output_dir, folder; /* -1 if the run has no folder. */
	struct outfile prune_mark;
	struct notify notify;

	/* These grow, and end together at the first failure. */
	struct journal journal;
	struct outfile csv;
	bool growth_ended;

	/* These are overwritten within space that was set aside, and so go on when the disk is full. */
	struct flight flight;
	struct outfile recovered, zones;
	bool told_of_overwriting;

	char open_events[EVENT_BYTES / 2]; /* A member of the recovered summary, with its comma; or empty. */

	char *zones_event; /* EVENT_LINE_BYTES_MAX, from the first zones on. */

	_Atomic int captures;
	bool ended; /* The summary of an exit or a crash has come. */
	bool exited;
	/* The latest of each that came when the journal took no more routine. They are written at the end. */
	bool holds_map, holds_ranking;
	struct stutter_map map;
	struct census_ranking ranking;
};

static void tell_failure(const char *action, const char *consequence, const char *path)
{
	char reason[128];

	log_problem("cannot %s (%s), so %s: %s", action, strerror_r(errno, reason, sizeof(reason)), consequence, path);
}

static void close_folder(struct recording *recording)
{
	journal_close(&recording->journal);
	outfile_close(&recording->csv);
	outfile_close(&recording->flight.file);
	outfile_close(&recording->recovered);
	outfile_close(&recording->zones);
	outfile_close(&recording->prune_mark);
	if (recording->folder >= 0)
		close(recording->folder);
	if (recording->output_dir >= 0)
		close(recording->output_dir);
	recording->folder = recording->output_dir = -1;
}

static void end_growth(struct recording *recording)
{
	tell_failure("add to the recording", "only its summary and its last frames are kept from here on", recording->path);
	journal_close(&recording->journal);
	outfile_close(&recording->csv);
	recording->growth_ended = true;
}

/* A file system that copies on write needs room even to overwrite. The next attempt may find some. */
static void tell_of_overwriting(struct recording *recording)
{
	if (!recording->told_of_overwriting)
		tell_failure("update the recording", "its summary, zones and last frames may be old", recording->path);
	recording->told_of_overwriting = true;
}

static bool begin_folder(struct recording *recording, const char *output_dir, struct text *path)
{
	struct journal *journal = &recording->journal;
	int folder = recording->folder = folder_create(output_dir, &recording->run, path);

	if (folder < 0)
		return false;
	prune_mark(&recording->prune_mark, folder, path->data);
	recording->output_dir = open(output_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (recording->output_dir < 0 || !realpath(path->data, recording->path) || !journal_open(journal, folder))
		return false;
	journal_begin(journal, TIER_ESSENTIAL);
	encode_start(&journal->json, &recording->run);
	narrate_start(&journal->sentences, &recording->run);
	if (!journal_commit(journal, 0) || !outfile_create(&recording->recovered, folder, RECOVERED_FILE) ||
	    !flight_create(&recording->flight, folder))
		return false;
	outfile_reserve(&recording->recovered, EVENT_BYTES);
	flight_reserve(&recording->flight);
	return true;
}

struct recording *recording_create(const char *output_dir, const char *notify_path, const struct run_info *run)
{
	struct recording *recording = calloc(1, sizeof(*recording));
	char path_buffer[PATH_MAX];
	struct text path = TEXT_ON(path_buffer);

	if (!recording) {
		log_problem("out of memory, so this run is not recorded");
		return NULL;
	}
	recording->run = *run;
	recording->output_dir = recording->folder = -1;
	recording->prune_mark = recording->notify.file = recording->csv = OUTFILE_CLOSED;
	recording->flight.file = recording->recovered = recording->zones = OUTFILE_CLOSED;
	journal_init(&recording->journal);
	if (*output_dir && !begin_folder(recording, output_dir, &path)) {
		tell_failure("write to output_dir", "this run is not recorded", output_dir);
		if (recording->folder >= 0)
			prune_discard(recording->folder, path.data);
		close_folder(recording);
	}
	if (notify_path && *notify_path)
		notify_open(&recording->notify, notify_path, recording->folder >= 0 ? path.data : "", run);
	if (recording->folder < 0 && recording->notify.file.descriptor < 0) {
		free(recording);
		return NULL;
	}
	return recording;
}

void recording_destroy(struct recording *recording)
{
	if (!recording)
		return;
	close_folder(recording);
	outfile_close(&recording->notify.file);
	free(recording->zones_event);
	free(recording);
}

static bool has_folder(const struct recording *recording)
{
	return recording && recording->folder >= 0;
}

const char *recording_folder(const struct recording *recording)
{
	return has_folder(recording) ? recording->path : NULL;
}

void recording_prune(struct recording *recording, uint64_t keep_bytes)
{
	if (has_folder(recording) && keep_bytes > 0)
		prune_runs(recording->output_dir, keep_bytes);
}

void recording_keep(struct recording *recording)
{
	if (has_folder(recording))
		unlinkat(recording->folder, PRUNABLE_FILE, 0);
}

bool recording_can_grow(const struct recording *recording)
{
	return has_folder(recording) && !recording->growth_ended;
}

void recording_set_open(struct recording *recording, const struct summary *segment, const struct stutter_map *map)
{
	if (!has_folder(recording))
		return;

	struct text json = TEXT_ON(recording->open_events);

	text_add(&json, ",\"open\":[");
	encode_map(&json, map);
	if (segment)
		encode_summary(&json, segment);
	text_add(&json, "]");
	if (json.cut)
		recording->open_events[0] = '\0';
}

/* The journal, with an empty entry to fill and commit; NULL if it takes nothing of this tier. */
static struct journal *begin_entry(struct recording *recording, enum journal_tier tier)
{
	return recording && journal_begin(&recording->journal, tier) ? &recording->journal : NULL;
}

static bool commit_entry(struct recording *recording, int64_t t_ns)
{
	if (journal_commit(&recording->journal, t_ns))
		return true;
	end_growth(recording);
	return false;
}

void recording_add_slow(struct recording *recording, const struct slow_frame *slow, const struct anatomy *anatomy)
{
	struct journal *entry = begin_entry(recording, TIER_DETAIL);

	if (!entry)
		return;
	if (!journal_takes(entry, TIER_ANATOMY))
		anatomy = NULL;
	encode_slow_in_full(&entry->json, slow, anatomy);
	narrate_slow(&entry->sentences, slow, anatomy);
	commit_entry(recording, slow->t_ns);
}

void recording_add_window(struct recording *recording, const struct window *window)
{
	struct journal *entry = begin_entry(recording, TIER_DETAIL);

	if (!entry)
		return;
	encode_window(&entry->json, window);
	narrate_window(&entry->sentences, window);
	commit_entry(recording, window->t_ns);
}

static void add_message(struct recording *recording, int64_t t_ns, const char *text, bool from_game)
{
	struct journal *entry = begin_entry(recording, from_game ? TIER_DETAIL : TIER_ROUTINE);

	if (!entry)
		return;
	encode_message(&entry->json, t_ns, text, from_game);
	narrate_message(&entry->sentences, t_ns, text, from_game);
	commit_entry(recording, t_ns);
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
	struct journal *entry = begin_entry(recording, TIER_ROUTINE);

	if (!entry)
		return;
	encode_scene(&entry->json, news);
	narrate_scene(&entry->sentences, news);
	commit_entry(recording, news->t_ns);
}

void recording_add_snapshot(struct recording *recording, const struct census *census, const char *scene_name)
{
	struct journal *entry = begin_entry(recording, TIER_ROUTINE);

	if (!entry)
		return;
	encode_snapshot(&entry->json, census, scene_name);
	narrate_snapshot(&entry->sentences, census, scene_name);
	commit_entry(recording, census->t_ns);
}

void recording_add_growth(struct recording *recording, const struct census_ranking *growth)
{
	struct journal *entry = begin_entry(recording, TIER_ROUTINE);

	if (!entry)
		return;
	encode_ranking(&entry->json, "growth", growth);
	narrate_growth(&entry->sentences, growth);
	commit_entry(recording, growth->t_ns);
}

void recording_add_ranking(struct recording *recording, const struct census_ranking *ranking)
{
	if (!has_folder(recording))
		return;

	struct journal *entry = begin_entry(recording, recording->ended ? TIER_ESSENTIAL : TIER_ROUTINE);

	recording->holds_ranking = !entry;
	if (!entry) {
		memmove(&recording->ranking, ranking, sizeof(*ranking));
		return;
	}
	encode_ranking(&entry->json, "ranking", ranking);
	narrate_ranking(&entry->sentences, ranking);
	commit_entry(recording, ranking->t_ns);
}

void recording_add_map(struct recording *recording, const struct stutter_map *map)
{
	if (!has_folder(recording))
		return;

	struct journal *entry = begin_entry(recording, recording->ended ? TIER_ESSENTIAL : TIER_ROUTINE);

	recording->holds_map = !entry;
	if (!entry) {
		memmove(&recording->map, map, sizeof(*map));
		return;
	}
	encode_map(&entry->json, map);
	narrate_map(&entry->sentences, map);
	commit_entry(recording, map->t_ns);
}

void recording_add_crash(struct recording *recording, int64_t t_ns, int signal_number, int32_t tid, const char *module,
                         uint64_t offset)
{
	struct crash_site site = { t_ns, signal_number, tid, module ? module : "", offset };
	struct journal *entry = begin_entry(recording, TIER_ESSENTIAL);

	if (!entry)
		return;
	encode_crash(&entry->json, &site);
	narrate_crash(&entry->sentences, &site);
	commit_entry(recording, t_ns);
}

/* Leaves the event in the journal's entry, whether or not the journal takes it. */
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

	if (recording->open_events[0] && json->length + strlen(recording->open_events) < EVENT_BYTES - 1) {
		json->length--;
		text_format(json, "%s}", recording->open_events);
	}
	if (!outfile_overwrite(&recording->recovered, json))
		tell_of_overwriting(recording);
}

static bool append_summary(struct recording *recording, const struct summary *summary, enum journal_tier tier)
{
	struct journal *entry = begin_entry(recording, tier);

	if (!entry)
		return false;
	encode_summary(&entry->json, summary);
	narrate_summary(&entry->sentences, summary);
	return commit_entry(recording, summary->t_ns);
}

static void add_held(struct recording *recording)
{
	if (recording->holds_map)
		recording_add_map(recording, &recording->map);
	if (recording->holds_ranking)
		recording_add_ranking(recording, &recording->ranking);
}

static void add_run_summary(struct recording *recording, const struct summary *summary)
{
	bool is_end = summary->reason == REASON_EXIT || summary->reason == REASON_CRASH;

	if (recording->notify.file.descriptor >= 0)
		notify_update(&recording->notify, encode_entry(recording, summary));
	if (is_end) {
		recording->ended = true;
		add_held(recording);
	}

	bool appended = summary->reason != REASON_RECOVERED &&
	                append_summary(recording, summary, is_end ? TIER_ESSENTIAL : TIER_ROUTINE);

	if (!appended)
		replace_recovered(recording, summary);
	if (summary->reason != REASON_EXIT)
		return;
	recording->exited = true;
	if (appended && recording->recovered.descriptor >= 0)
		unlinkat(recording->folder, RECOVERED_FILE, 0);
	outfile_close(&recording->recovered);
	if (has_folder(recording))
		flight_trim(&recording->flight);
}

void recording_add_summary(struct recording *recording, const struct summary *summary)
{
	if (!recording || (recording->exited && summary->reason == REASON_RECOVERED))
		return;
	if (summary->scope == SCOPE_SEGMENT)
		recording->open_events[0] = '\0';
	if (summary->scope == SCOPE_RUN)
		add_run_summary(recording, summary);
	else
		append_summary(recording, summary, TIER_ROUTINE);
}

static bool append_zones(struct recording *recording, int64_t t_ns, const struct zone_table *gpu,
                         const struct zone_table *cpu)
{
	struct journal *entry = begin_entry(recording, TIER_ESSENTIAL);

	if (!entry)
		return false;
	entry->json = text_on(recording->zones_event, EVENT_LINE_BYTES_MAX);
	encode_zones(&entry->json, t_ns, gpu, cpu);
	narrate_zones(&entry->sentences, t_ns, gpu, cpu);
	return commit_entry(recording, t_ns);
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
	if (!has_folder(recording) || (!gpu && !cpu) || (recording->exited && !is_last))
		return;
	if (!recording->zones_event && !(recording->zones_event = malloc(EVENT_LINE_BYTES_MAX))) {
		tell_of_overwriting(recording);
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
		tell_of_overwriting(recording);
}

static bool open_csv(struct recording *recording)
{
	struct machine machine;

	if (recording->csv.descriptor >= 0)
		return true;
	machine_describe(&machine, "");
	return frames_csv_create(&recording->csv, recording->folder, &recording->run, &machine);
}

void recording_add_frames(struct recording *recording, const struct frame_record *frames, size_t count, bool to_csv)
{
	if (!has_folder(recording) || count == 0)
		return;
	if (!flight_add(&recording->flight, frames, count))
		tell_of_overwriting(recording);
	if (to_csv && !recording->growth_ended && !(open_csv(recording) && frames_csv_add(&recording->csv, frames, count)))
		end_growth(recording);
}

int recording_add_capture(struct recording *recording, int64_t t_ns, const struct span_log *spans,
                          const char *options_text)
{
	if (!has_folder(recording))
		return 0;

	struct capture_sources sources = { &recording->run, &recording->flight, spans, options_text };
	int number = ++recording->captures;

	if (!capture_files_save(recording->folder, number, &sources)) {
		tell_failure("write a capture", "it is missing or incomplete", recording->path);
		return 0;
	}

	char name_buffer[32];
	struct text name = TEXT_ON(name_buffer);
	struct journal *entry = begin_entry(recording, TIER_ESSENTIAL);

	if (entry) {
		capture_files_add_folder_name(&name, number);
		encode_capture(&entry->json, t_ns, name_buffer);
		narrate_capture(&entry->sentences, t_ns, name_buffer);
		commit_entry(recording, t_ns);
	}
	return number;
}

void recording_add_capture_image(struct recording *recording, int number, uint32_t width, uint32_t height,
                                 const uint8_t *rgb)
{
	if (has_folder(recording) && number > 0 && number <= recording->captures &&
	    !capture_files_save_image(recording->folder, number, width, height, rgb))
		tell_failure("save the game's image", "the capture has none", recording->path);
}
