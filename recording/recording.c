#include "recording/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "recording/encode.h"
#include "recording/folder.h"
#include "recording/layout.h"
#include "recording/narrate.h"

/* A descriptor is -1 while its file is not being written. */
struct recording {
	int folder, events, log, recovered;
	off_t events_bytes, log_bytes;
	size_t recovered_bytes;
	bool exited;
	int notify;
	off_t slot_offset;
	struct notify_slot slot;
	char buffer[EVENT_BYTES];
};

static void close_file(int *file)
{
	if (*file >= 0)
		close(*file);
	*file = -1;
}

static void close_folder(struct recording *recording)
{
	close_file(&recording->folder);
	close_file(&recording->events);
	close_file(&recording->log);
	close_file(&recording->recovered);
}

static void give_up(struct recording *recording)
{
	char reason[128];

	log_problem("cannot write the recording (%s), so it ends here: %s", strerror_r(errno, reason, sizeof(reason)),
	            recording->slot.folder);
	close_folder(recording);
}

static bool write_at(int file, const char *bytes, size_t count, off_t offset)
{
	for (size_t done = 0; done < count;) {
		ssize_t written = pwrite(file, bytes + done, count - done, offset + (off_t)done);

		if (written < 0 && errno != EINTR)
			return false;
		done += MAX(written, 0);
	}
	return true;
}

static void append_line(struct recording *recording, int file, off_t *file_bytes, struct text *line)
{
	if (file < 0)
		return;
	text_add(line, "\n");
	if (write_at(file, line->data, line->length, *file_bytes))
		*file_bytes += (off_t)line->length;
	else
		give_up(recording);
}

static void append_event(struct recording *recording, struct text *json)
{
	append_line(recording, recording->events, &recording->events_bytes, json);
}

static void append_log(struct recording *recording, struct text *sentences)
{
	append_line(recording, recording->log, &recording->log_bytes, sentences);
}

static bool create_file(const struct recording *recording, const char *name, int *file)
{
	*file = openat(recording->folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	return *file >= 0;
}

static void begin_folder(struct recording *recording, const char *output_dir, const struct run_info *run)
{
	struct text text = TEXT_ON(recording->slot.folder);

	recording->folder = folder_create(output_dir, run, &text);
	if (recording->folder < 0 || !create_file(recording, EVENTS_FILE, &recording->events) ||
	    !create_file(recording, LOG_FILE, &recording->log) ||
	    !create_file(recording, RECOVERED_FILE, &recording->recovered)) {
		char reason[128];

		log_problem("cannot write to output_dir (%s), so this run is not recorded: %s",
		            strerror_r(errno, reason, sizeof(reason)), output_dir);
		close_folder(recording);
		return;
	}
	text = TEXT_ON(recording->buffer);
	encode_start(&text, run);
	append_event(recording, &text);
	text = TEXT_ON(recording->buffer);
	narrate_start(&text, run);
	append_log(recording, &text);
}

static void give_up_notifying(struct recording *recording)
{
	/* A file that is gone means that `culprit run` has ended, and the game outlived it. */
	if (errno != ENOENT) {
		char reason[128];

		log_problem("cannot write to " RECORDING_NOTIFY_VARIABLE " (%s), so `culprit run` may miss this run's summary",
		            strerror_r(errno, reason, sizeof(reason)));
	}
	close_file(&recording->notify);
}

/* One appending write claims the slot, whatever other processes do. Updates then go to its offset. */
static void claim_slot(struct recording *recording, const char *notify_path, const struct run_info *run)
{
	struct text start = TEXT_ON(recording->slot.start);
	off_t slot_bytes = sizeof(recording->slot);

	encode_start(&start, run);
	if (recording->folder < 0)
		recording->slot.folder[0] = '\0';
	recording->notify = open(notify_path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (recording->notify < 0 || lseek(recording->notify, 0, SEEK_CUR) < 0) {
		give_up_notifying(recording);
		return;
	}
	errno = ENOSPC; /* A short write sets none. */
	if (write(recording->notify, &recording->slot, slot_bytes) != slot_bytes ||
	    fcntl(recording->notify, F_SETFL, 0) != 0) {
		give_up_notifying(recording);
		return;
	}
	recording->slot_offset = lseek(recording->notify, 0, SEEK_CUR) - slot_bytes;
}

struct recording *recording_create(const char *output_dir, const char *notify_path, const struct run_info *run)
{
	struct recording *recording = calloc(1, sizeof(*recording));

	if (!recording) {
		log_problem("out of memory, so this run is not recorded");
		return NULL;
	}
	recording->folder = recording->events = recording->log = recording->recovered = recording->notify = -1;
	if (*output_dir)
		begin_folder(recording, output_dir, run);
	if (notify_path && *notify_path)
		claim_slot(recording, notify_path, run);
	if (recording->folder < 0 && recording->notify < 0) {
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
	close_file(&recording->notify);
	free(recording);
}

static bool has_folder(const struct recording *recording)
{
	return recording && recording->folder >= 0;
}

void recording_add_slow(struct recording *recording, const struct slow_frame *slow,
                        __attribute__((unused)) const struct anatomy *anatomy)
{
	if (!has_folder(recording))
		return;

	struct text text = TEXT_ON(recording->buffer);

	encode_slow(&text, slow);
	append_event(recording, &text);
	text = TEXT_ON(recording->buffer);
	narrate_slow(&text, slow);
	append_log(recording, &text);
}

void recording_add_window(struct recording *recording, const struct window *window)
{
	if (!has_folder(recording))
		return;

	struct text text = TEXT_ON(recording->buffer);

	encode_window(&text, window);
	append_event(recording, &text);
	text = TEXT_ON(recording->buffer);
	narrate_window(&text, window);
	append_log(recording, &text);
}

void recording_add_message(struct recording *recording, int64_t t_ns, const char *text)
{
	if (!has_folder(recording))
		return;

	struct text line = TEXT_ON(recording->buffer);

	encode_message(&line, t_ns, text);
	append_event(recording, &line);
	line = TEXT_ON(recording->buffer);
	narrate_message(&line, t_ns, text);
	append_log(recording, &line);
}

static void update_slot(struct recording *recording, const struct text *json)
{
	off_t offset = recording->slot_offset + (off_t)offsetof(struct notify_slot, summary);

	if (recording->notify >= 0 && !write_at(recording->notify, json->data, json->length + 1, offset))
		give_up_notifying(recording);
}

/* Spaces cover what is left of a longer summary, so that one write leaves the file whole. */
static void replace_recovered(struct recording *recording, struct text *json)
{
	if (recording->recovered < 0)
		return;
	if (json->length < recording->recovered_bytes)
		text_format(json, "%*s", (int)(recording->recovered_bytes - json->length), "");
	recording->recovered_bytes = json->length;
	text_add(json, "\n");
	if (!write_at(recording->recovered, json->data, json->length, 0))
		give_up(recording);
}

void recording_add_summary(struct recording *recording, const struct summary *summary)
{
	if (!recording || (recording->exited && summary->reason == REASON_RECOVERED))
		return;

	struct text text = TEXT_ON(recording->buffer);

	encode_summary(&text, summary);
	if (summary->scope == SCOPE_RUN)
		update_slot(recording, &text);
	if (summary->reason == REASON_RECOVERED) {
		replace_recovered(recording, &text);
		return;
	}
	append_event(recording, &text);
	text = TEXT_ON(recording->buffer);
	narrate_summary(&text, summary);
	append_log(recording, &text);
	if (summary->reason == REASON_EXIT) {
		recording->exited = true;
		if (recording->recovered >= 0)
			unlinkat(recording->folder, RECOVERED_FILE, 0);
		close_file(&recording->recovered);
	}
}
