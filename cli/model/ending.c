#include "cli/model/ending.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/quiet_write.h"
#include "recording/events/emit.h"
#include "recording/events/encode.h"
#include "recording/events/log_text.h"
#include "recording/read/decode.h"

/* Other threads may present a few more frames while a fatal signal or a lost device is being handled. */
#define LATE_FRAMES_MAX 30

static bool kept_presenting(const struct run_summary *summary, int64_t frames_then)
{
	return frames_then != ABSENT && summary->run_frames > (uint64_t)frames_then + LATE_FRAMES_MAX;
}

static bool has_crashed(const struct run_summary *summary)
{
	return json_object_get(summary->report_fields, "crash") && !kept_presenting(summary, summary->frames_at_crash);
}

static bool has_lost_device(const struct run_summary *summary)
{
	return summary->summary.reason == REASON_DEVICE_LOST ||
	       (summary->frames_at_loss != ABSENT && !kept_presenting(summary, summary->frames_at_loss));
}

bool ending_is_orderly(const struct run_summary *summary)
{
	const json_t *end = json_object_get(summary->report_fields, "end");

	if (has_crashed(summary) || has_lost_device(summary))
		return false;
	if (end)
		return decode_real(end, "status") == 0;
	/* A replay of part of a run ends with a summary that was asked for. */
	return summary->summary.reason == REASON_EXIT || summary->summary.reason == REASON_ASKED ||
	       summary->summary.reason == REASON_IMPORTED ||
	       json_is_true(json_object_get(summary->summary_event, "device_destroyed"));
}

static void add_signal(struct text *text, const json_t *event)
{
	text_format(text, "signal %" PRIu64, decode_count(event, "signal"));
	log_text_if_known(text, ", ", decode_string(event, "signal_name"), "");
}

static void add_crash(struct text *text, const struct run_summary *summary, const json_t *crash)
{
	const char *module = decode_string(crash, "module");

	text_format(text, "The game %s at %.1f s with ", has_crashed(summary) ? "crashed" : "had a fault",
	            ns_to_s(decode_time_ns(crash)));
	add_signal(text, crash);
	log_text_if_known(text, ", in ", module, "");
	if (*module && json_is_number(json_object_get(crash, "offset")))
		text_format(text, " at offset 0x%" PRIx64, decode_count(crash, "offset"));
	if (!has_crashed(summary)) {
		text_add(text, ", and went on for ");
		text_add_counted(text, summary->run_frames - (uint64_t)summary->frames_at_crash, "frame");
	}
	text_add(text, ".");
}

static void add_end(struct text *text, const json_t *end)
{
	if (json_object_get(end, "signal")) {
		text_add(text, "The game was killed by ");
		add_signal(text, end);
		text_add(text, ".");
	} else {
		text_format(text, "The game exited with status %" PRIu64 ".", decode_count(end, "status"));
	}
}

void ending_add_words(struct text *text, const struct run_summary *summary)
{
	const json_t *crash = json_object_get(summary->report_fields, "crash"),
				 *end = json_object_get(summary->report_fields, "end");

	if (crash)
		add_crash(text, summary, crash);
	if (has_crashed(summary) || (summary->summary_event && ending_is_orderly(summary)))
		return;
	text_add(text, crash ? " " : "");
	if (!summary->summary_event)
		text_add(text, "The run left no summary, so its frame rate is not known.");
	else if (has_lost_device(summary))
		text_add(text, "The GPU device was lost, and the figures end there.");
	else if (end)
		add_end(text, end);
	else
		text_add(text, "The game's end was not recorded: it may have quit, been killed, or still be running. These "
		               "are its last figures.");
}

/* The folder's name comes from the game, so no file is created and no link is followed. */
static void append_line(const char *folder, const char *file, struct text *line)
{
	char buffer[PATH_MAX];
	struct text path = TEXT_ON(buffer);

	text_format(&path, "%s/%s", folder, file);
	text_add(line, "\n");

	int descriptor = path.cut ? -1 : open(buffer, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

	if (descriptor >= 0) {
		quiet_write(descriptor, line->data, line->length);
		close(descriptor);
	}
}

static void encode_end(struct text *json, int64_t t_ns, int wait_status)
{
	encode_open_event(json, "end", t_ns);
	if (WIFSIGNALED(wait_status)) {
		const char *name = sigabbrev_np(WTERMSIG(wait_status));

		emit_count(json, "signal", WTERMSIG(wait_status));
		if (name)
			text_format(json, ",\"signal_name\":\"SIG%s\"", name);
	} else {
		emit_count(json, "status", WEXITSTATUS(wait_status));
	}
	emit_close(json, '}');
}

void ending_record(struct run_summary *summary, const char *folder, int wait_status)
{
	char json_buffer[256], sentence_buffer[256];
	struct text json = TEXT_ON(json_buffer), sentence = TEXT_ON(sentence_buffer);

	if (summary->summary.reason == REASON_EXIT)
		return;
	encode_end(&json, summary->end_ns, wait_status);
	if (json_object_set_new(summary->report_fields, "end", json_loads(json_buffer, 0, NULL)) != 0 || !*folder)
		return;
	log_text_stamp(&sentence, summary->end_ns);
	add_end(&sentence, json_object_get(summary->report_fields, "end"));
	append_line(folder, EVENTS_FILE, &json);
	append_line(folder, LOG_FILE, &sentence);
}
