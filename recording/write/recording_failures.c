/* What becomes of a recording when its disk fills, a write fails or its folder is deleted. */
#include <errno.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/log.h"
#include "base/shared_paths.h"
#include "base/units.h"
#include "recording/format.h"
#include "recording/write/recording_private.h"

/* Recording resumes only with this much free space. With less, the disk would soon be full again. */
#define ROOM_BYTES (UINT64_C(4) << 20)
/* A quota does not show in a disk's free space, so resuming may fail again. Attempts are at least this far apart. */
#define RETRY_AFTER_NS NS_PER_S

void recording_log_failure(const char *action, const char *consequence, const char *path)
{
	log_problem("cannot %s (%s), so %s: %s", action, shared_path_strerror(errno), consequence, path);
}

static void await_room(struct recording *recording)
{
	bool has_folder = recording_has_folder(recording);

	if (!recording->logged_full_disk)
		recording_log_failure("add to the recording",
		                      has_folder ? "it has a gap until there is room" : "it begins when there is room",
		                      has_folder ? recording->path : recording->output_path);
	recording->logged_full_disk = true;
	if (recording->state != RECORDING_AWAITS_ROOM)
		recording->gap_t_ns = recording->updated_t_ns;
	recording->state = RECORDING_AWAITS_ROOM;
	recording->journal.is_paused = has_folder;
}

void recording_stop_growth(struct recording *recording)
{
	if (outfile_lacks_room(errno)) {
		await_room(recording);
	} else if (recording_has_folder(recording)) {
		recording_log_failure("add to the recording", "only its summary and its last frames are kept from here on",
		                      recording->path);
		recording->state = RECORDING_ENDED;
		recording->journal.is_paused = true;
	} else {
		recording_log_failure("write to output_dir", "this run is not recorded", recording->output_path);
		recording->state = RECORDING_ABSENT;
	}
}

void recording_overwrite_failed(struct recording *recording)
{
	if (outfile_lacks_room(errno) && recording->state != RECORDING_ENDED) {
		await_room(recording);
		return;
	}
	if (!recording->logged_overwrite_failure)
		recording_log_failure("update the recording", "its summary, zones and last frames may be old", recording->path);
	recording->logged_overwrite_failure = true;
}

/* This checks the name and not the link count. FUSE can give 0 for an existing file, and NFS 1 for a deleted file. */
static bool was_deleted(const struct recording *recording)
{
	return faccessat(recording->folder, EVENTS_FILE, F_OK, 0) != 0 && (errno == ENOENT || errno == ESTALE);
}

/* Open files would keep their disk space. The folder stays open, since a capture's image may still be in progress. */
static void end_deleted_recording(struct recording *recording)
{
	log_problem("the recording was deleted, so the rest of this run is not recorded: %s", recording->path);
	recording->is_deleted = true;
	recording->state = RECORDING_ENDED;
	recording_close_files(recording);
}

static bool may_have_room(const struct recording *recording)
{
	struct statvfs disk;
	int failed = recording->folder >= 0 ? fstatvfs(recording->folder, &disk) : statvfs(recording->output_path, &disk);

	return failed || disk.f_blocks == 0 || (uint64_t)disk.f_bavail * disk.f_frsize >= ROOM_BYTES;
}

static void resume(struct recording *recording, int64_t t_ns)
{
	char buffer[128];
	int64_t gap_t_ns = recording->gap_t_ns;

	if (recording->folder < 0 && !recording_begin_folder(recording)) {
		recording_stop_growth(recording);
		return;
	}
	recording->state = RECORDING_GROWS;
	recording->journal.is_paused = false;
	samples_writer_resume(recording->samples);
	TEXT_PRINT(buffer, "the disk was full, so events, frames and samples are missing from about %.0f s to %.0f s",
	           ns_to_s(gap_t_ns), ns_to_s(t_ns));
	recording_add_message(recording, t_ns, buffer);
	/* If the message could not be written either, the same gap continues. */
	recording->gap_t_ns = gap_t_ns;
}

void recording_update(struct recording *recording, int64_t t_ns)
{
	if (!recording)
		return;
	recording->updated_t_ns = t_ns;
	if (recording_has_folder(recording) && was_deleted(recording)) {
		end_deleted_recording(recording);
	} else if (recording->state == RECORDING_AWAITS_ROOM && !recording->exited && t_ns >= recording->retry_t_ns &&
	           may_have_room(recording)) {
		recording->retry_t_ns = t_ns + RETRY_AFTER_NS;
		resume(recording, t_ns);
	}
}
