#include "recording/write/recording.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/shared_paths.h"
#include "base/sparse.h"
#include "recording/events/encode.h"
#include "recording/events/log_text.h"
#include "recording/write/capture_files.h"
#include "recording/write/folder.h"
#include "recording/write/frames_csv.h"
#include "recording/write/prune.h"
#include "recording/write/recording_private.h"

void recording_close_files(struct recording *recording)
{
	journal_close(&recording->journal);
	outfile_close(&recording->csv);
	outfile_close(&recording->observations);
	outfile_close(&recording->flight.file);
	outfile_close(&recording->recovered);
	outfile_close(&recording->zones);
	outfile_close(&recording->prune_mark);
	samples_writer_destroy(recording->samples);
	recording->samples = NULL;
}

static void close_folder(struct recording *recording)
{
	recording_close_files(recording);
	if (recording->folder >= 0)
		close(recording->folder);
	if (recording->output_dir >= 0)
		close(recording->output_dir);
	recording->folder = recording->output_dir = -1;
}

static bool fill_folder(struct recording *recording, struct text *path)
{
	const char *output_dir = recording->output_path;
	struct journal *journal = &recording->journal;
	int folder = recording->folder = folder_create(output_dir, &recording->run, path);

	if (folder < 0)
		return false;
	prune_mark(&recording->prune_mark, folder, path->data);
	recording->output_dir = shared_path_open(output_dir, false);
	if (recording->output_dir < 0 || !realpath(path->data, recording->path) || !journal_open(journal, folder))
		return false;
	journal_begin(journal, TIER_ESSENTIAL);
	encode_start(&journal->json, &recording->run);
	log_text_start(&journal->sentences, &recording->run);
	if (!journal_commit(journal, 0) || !outfile_create(&recording->recovered, folder, RECOVERED_FILE) ||
	    !flight_create(&recording->flight, folder))
		return false;
	outfile_reserve(&recording->recovered, EVENT_BYTES);
	flight_reserve(&recording->flight);
	return true;
}

bool recording_begin_folder(struct recording *recording)
{
	char buffer[PATH_MAX];
	struct text path = TEXT_ON(buffer);

	if (fill_folder(recording, &path)) {
		recording->state = RECORDING_GROWS;
		notify_set_folder(&recording->notify, buffer);
		if (recording->is_kept)
			recording_keep(recording);
		return true;
	}

	int reason = errno;

	if (recording->folder >= 0)
		prune_discard(recording->folder, buffer);
	close_folder(recording);
	errno = reason;
	return false;
}

struct recording *recording_create(const char *output_dir, const char *notify_path, const struct run_info *run)
{
	struct recording *recording = sparse_create(sizeof(*recording));

	if (!recording) {
		log_problem("out of memory, so this run is not recorded");
		return NULL;
	}

	TEXT_PRINT(recording->output_path, "%s", output_dir);
	recording->run = *run;
	recording->output_dir = recording->folder = -1;
	recording->prune_mark = recording->notify.file = recording->csv = OUTFILE_CLOSED;
	recording->flight.file = recording->recovered = recording->zones = recording->observations = OUTFILE_CLOSED;
	journal_init(&recording->journal);
	if (notify_path && *notify_path)
		notify_open(&recording->notify, notify_path, run);
	if (*output_dir && !recording_begin_folder(recording))
		recording_stop_growth(recording);
	if (recording->state == RECORDING_ABSENT && recording->notify.file.descriptor < 0) {
		sparse_destroy(recording, sizeof(*recording));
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
	sparse_destroy(recording, sizeof(*recording));
}

bool recording_has_folder(const struct recording *recording)
{
	return recording && recording->folder >= 0 && !recording->is_deleted;
}

const char *recording_folder(const struct recording *recording)
{
	return recording_has_folder(recording) ? recording->path : NULL;
}

void recording_prune(struct recording *recording, uint64_t keep_bytes)
{
	struct stat own;

	/* Some disks give every file one owner, who need not be the user. */
	if (recording_has_folder(recording) && keep_bytes > 0 && fstat(recording->folder, &own) == 0)
		prune_runs(recording->output_dir, own.st_uid, keep_bytes);
}

void recording_keep(struct recording *recording)
{
	if (recording)
		recording->is_kept = true;
	if (recording_has_folder(recording))
		unlinkat(recording->folder, PRUNABLE_FILE, 0);
}

enum recording_state recording_state(const struct recording *recording)
{
	return recording ? recording->state : RECORDING_ABSENT;
}

struct journal *recording_begin_entry(struct recording *recording, enum journal_tier tier)
{
	return recording && journal_begin(&recording->journal, tier) ? &recording->journal : NULL;
}

bool recording_commit_entry(struct recording *recording, int64_t t_ns)
{
	if (journal_commit(&recording->journal, t_ns))
		return true;
	recording_stop_growth(recording);
	return false;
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
	if (!recording_has_folder(recording) || count == 0)
		return;
	if (!flight_add(&recording->flight, frames, count))
		recording_overwrite_failed(recording);
	if (to_csv && recording->state == RECORDING_GROWS &&
	    !(open_csv(recording) && frames_csv_add(&recording->csv, frames, count)))
		recording_stop_growth(recording);
}

static void write_event(struct samples_writer *writer, const struct sample_event *event)
{
	switch (event->kind) {
	case SAMPLE_EVENT_SAMPLING:
		samples_write_sampling(writer, &event->sampling);
		break;
	case SAMPLE_EVENT_SAMPLE:
		samples_write_sample(writer, &event->sample);
		break;
	case SAMPLE_EVENT_FRAMES:
		samples_write_frames(writer, &event->frames);
		break;
	case SAMPLE_EVENT_THREAD:
		samples_write_thread(writer, &event->thread);
		break;
	case SAMPLE_EVENT_ZONE:
		samples_write_zone(writer, &event->zone);
		break;
	case SAMPLE_EVENT_SELF_SPAN:
		samples_write_self_span(writer, &event->self_span);
		break;
	case SAMPLE_EVENT_LOST:
		samples_write_lost(writer, event->lost);
		break;
	}
}

void recording_add_samples(struct recording *recording, const struct stack_table *stacks,
                           const struct sample_event *events, size_t count)
{
	if (!recording_has_folder(recording) || recording->state == RECORDING_ENDED)
		return;
	if (!recording->has_begun_samples)
		recording->samples = samples_writer_create(recording->folder);
	recording->has_begun_samples = true;
	samples_write_stacks(recording->samples, stacks);
	for (size_t i = 0; i < count; i++)
		write_event(recording->samples, &events[i]);
	samples_writer_flush(recording->samples);
	if (samples_writer_is_paused(recording->samples)) {
		errno = ENOSPC;
		recording_stop_growth(recording);
	}
}

void recording_add_observations(struct recording *recording, struct observation_bytes bytes)
{
	if (!recording_has_folder(recording))
		return;

	struct outfile *file = &recording->observations;
	bool begins = bytes.count > strlen(OBSERVATIONS_MAGIC) &&
	              memcmp(bytes.at, OBSERVATIONS_MAGIC, strlen(OBSERVATIONS_MAGIC)) == 0;

	if (begins ? outfile_begin(file, recording->folder, OBSERVATIONS_FILE, bytes.at, bytes.count)
	           : file->descriptor < 0 || outfile_append(file, bytes.at, bytes.count))
		return;
	recording_log_failure("add to " OBSERVATIONS_FILE, "a replay ends here", recording->path);
	outfile_close(file);
}

int recording_add_capture(struct recording *recording, int64_t t_ns, const struct span_log *spans,
                          const char *options_text)
{
	if (!recording_has_folder(recording))
		return 0;

	struct capture_sources sources = { &recording->run, &recording->flight, spans, options_text };
	int number = ++recording->captures;

	if (!capture_files_save(recording->folder, number, &sources)) {
		recording_log_failure("write a capture", "it is missing or incomplete", recording->path);
		return 0;
	}

	char name_buffer[32];
	struct text name = TEXT_ON(name_buffer);
	struct journal *entry = recording_begin_entry(recording, TIER_ESSENTIAL);

	if (entry) {
		capture_files_add_folder_name(&name, number);
		encode_capture(&entry->json, t_ns, name_buffer);
		log_text_capture(&entry->sentences, t_ns, name_buffer);
		recording_commit_entry(recording, t_ns);
	}
	return number;
}

void recording_add_capture_observations(struct recording *recording, int number, struct observation_bytes bytes)
{
	if (recording_has_folder(recording) && number > 0 && bytes.at &&
	    !capture_files_save_observations(recording->folder, number, bytes))
		recording_log_failure("save a capture's observations", "it cannot be replayed", recording->path);
}

void recording_add_capture_image(struct recording *recording, int number, uint32_t width, uint32_t height,
                                 const uint8_t *rgb)
{
	if (recording_has_folder(recording) && number > 0 && number <= recording->captures &&
	    !capture_files_save_image(recording->folder, number, width, height, rgb))
		recording_log_failure("save the game's image", "the capture has none", recording->path);
}
