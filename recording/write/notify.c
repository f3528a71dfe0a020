#include "recording/write/notify.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/quiet_write.h"
#include "recording/events/encode.h"
#include "recording/format.h"

static void close_after_failure(struct notify *notify)
{
	/* A file that is gone means that `culprit run` has ended, and the game outlived it. */
	if (errno != ENOENT) {
		char reason[128];

		log_problem("cannot write to " RECORDING_NOTIFY_VARIABLE " (%s), so `culprit run` may miss this run's summary",
		            strerror_r(errno, reason, sizeof(reason)));
	}
	outfile_close(&notify->file);
}

/* A single O_APPEND write claims a slot atomically among processes. Later updates are written at the slot's offset. */
static bool claim_slot(struct notify *notify, const char *path, const struct notify_slot *slot)
{
	int descriptor = open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	ssize_t slot_bytes = sizeof(*slot);
	struct stat status;

	notify->file.descriptor = descriptor;
	if (descriptor < 0 || lseek(descriptor, 0, SEEK_CUR) < 0 || fstat(descriptor, &status) != 0)
		return false;
	/* Once `culprit run` has ended, anyone can make a file of that name. */
	if (status.st_uid != geteuid()) {
		errno = EACCES;
		return false;
	}
	errno = ENOSPC; /* A short write does not set errno. */
	if (quiet_write(descriptor, slot, slot_bytes) != slot_bytes || fcntl(descriptor, F_SETFL, 0) != 0)
		return false;
	notify->slot_offset = lseek(descriptor, 0, SEEK_CUR) - slot_bytes;
	return true;
}

void notify_open(struct notify *notify, const char *path, const struct run_info *run)
{
	struct notify_slot *slot = calloc(1, sizeof(*slot));

	if (slot) {
		struct text text = TEXT_ON(slot->start);

		encode_start(&text, run);
	}
	if (!slot || !claim_slot(notify, path, slot))
		close_after_failure(notify);
	free(slot);
}

void notify_left_alone(const char *path, const char *program, const char *reason)
{
	struct notify_slot *slot = calloc(1, sizeof(*slot));
	struct notify notify;

	if (!slot)
		return;
	TEXT_COPY_PLAIN(slot->program, program);
	TEXT_COPY_PLAIN(slot->left_alone, reason);
	claim_slot(&notify, path, slot);
	outfile_close(&notify.file);
	free(slot);
}

static void write_member(struct notify *notify, size_t offset, const char *bytes, size_t count)
{
	if (notify->file.descriptor >= 0 &&
	    !outfile_write_at(&notify->file, bytes, count, notify->slot_offset + (int64_t)offset))
		close_after_failure(notify);
}

void notify_set_folder(struct notify *notify, const char *folder)
{
	write_member(notify, offsetof(struct notify_slot, folder), folder, strlen(folder) + 1);
}

void notify_update(struct notify *notify, const struct text *summary_json)
{
	write_member(notify, offsetof(struct notify_slot, summary), summary_json->data,
	             MIN(summary_json->length + 1, EVENT_BYTES));
}
