#include "session/workers/control_worker.h"

#include <string.h>

#include "base/clock.h"
#include "base/thread.h"
#include "config/options.h"
#include "config/word.h"
#include "os/control.h"
#include "recording/events/emit.h"
#include "session/analyzer/analyzer.h"
#include "session/settings.h"
#include "session/writer/png_worker.h"
#include "session/writer/writer.h"

/* An answer means that the deed is in the files. */
#define ANSWER_NS (2 * NS_PER_S)
/* Less than the command waits. */
#define CAPTURE_NS (4500 * NS_PER_MS)

static char socket_folder[PATH_MAX];
static const struct run_info *run;
static _Atomic(struct control *) control;

static const char *mode_name(enum hud_mode mode)
{
	return option_find("mode", NULL)->words[mode];
}

static const struct config *options_in_force(void)
{
	static struct config config;
	static uint32_t version;

	settings_refresh(&config, &version);
	return &config;
}

static bool finish(uint32_t ticket, struct text *reply)
{
	if (writer_await(ticket, clock_now_ns() + ANSWER_NS))
		return true;
	text_add(reply, "the game took the command, but has yet to write its effect to the disk");
	return false;
}

static bool has_folder(struct text *reply)
{
	if (!writer_folder())
		text_add(reply, "this run has no folder to write to: see output_dir");
	return writer_folder() != NULL;
}

static bool tell_status(struct text *reply)
{
	static struct analyzer_status status;
	uint64_t stutters = 0;

	writer_await(analyzer_ask(REQUEST_STATUS), clock_now_ns() + ANSWER_NS / 4);
	analyzer_status(&status);
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		stutters += status.run.causes[cause].count - status.run.causes[cause].slowdowns;
	emit_open(reply, NULL, '{');
	emit_count(reply, "pid", run->pid);
	emit_string(reply, "game", run->game);
	emit_string(reply, "folder", writer_folder());
	emit_string(reply, "mode", mode_name(options_in_force()->mode));
	emit_named_figure(reply, "fps_limit", fps_limits_in_force(&options_in_force()->fps_limit));
	emit_string(reply, "ab_side", (char[]){ settings_side(), '\0' });
	emit_string(reply, "segment", status.segment);
	emit_count(reply, "frames", status.run.frames);
	emit_count(reply, "stutters", stutters);
	if (status.run.frames) {
		emit_real(reply, "seconds", ns_to_s(status.run.length_ns), 3);
		emit_real(reply, "fps", status.run.fps, 2);
		emit_real(reply, "low_1", status.run.low_1, 2);
		emit_string(reply, "bound", bound_name(status.run.bound));
	}
	text_format(reply, ",\"recording\":%s", status.recording ? "true" : "false");
	emit_close(reply, '}');
	return true;
}

static bool set_mode(const char *name, struct text *reply)
{
	for (enum hud_mode mode = 0; mode < MODE_COUNT; mode++) {
		if (word_equal(name, mode_name(mode))) {
			settings_set_mode(mode);
			analyzer_wake();
			return true;
		}
	}
	text_add(reply, "the modes are off, fps and full");
	return false;
}

static bool capture(struct text *reply)
{
	uint32_t finished = png_worker_finished();

	if (!has_folder(reply))
		return false;
	if (writer_is_stalled()) {
		text_add(reply, "the disk does not answer");
		return false;
	}
	analyzer_ask(REQUEST_CAPTURE);
	if (!png_worker_await(finished, clock_now_ns() + CAPTURE_NS)) {
		text_add(reply, "the capture is still being saved");
		return false;
	}
	if (!png_worker_last_number()) {
		text_add(reply, "the capture was not saved; the game's stderr says why");
		return false;
	}
	text_format(reply, "%s/captures/%d", writer_folder(), png_worker_last_number());
	return true;
}

static bool record(bool starts, struct text *reply)
{
	if (starts && writer_state() == RECORDING_ENDED) {
		text_add(reply, "this run records no more; the game's stderr says why");
		return false;
	}
	if (starts && writer_state() == RECORDING_AWAITS_ROOM) {
		text_add(reply, "the disk is full; make room, and ask again");
		return false;
	}
	return (!starts || has_folder(reply)) &&
	       finish(analyzer_ask(starts ? REQUEST_RECORD_START : REQUEST_RECORD_STOP), reply);
}

static bool set_option(const char *assignment, struct text *reply)
{
	const struct option_def *option = settings_set(assignment, reply);

	/* A key may have started or stopped the recording, and left the option as it was. */
	if (option && option->offset == offsetof(struct config, record))
		return record(options_in_force()->record, reply);
	return option && finish(analyzer_ask(REQUEST_STATUS), reply);
}

static bool answer(__attribute__((unused)) void *context, const char *verb, const char *argument, struct text *reply)
{
	if (strcmp(verb, "status") == 0)
		return tell_status(reply);
	if (strcmp(verb, "mode") == 0)
		return set_mode(argument, reply);
	if (strcmp(verb, "record") == 0 && (word_equal(argument, "start") || word_equal(argument, "stop")))
		return record(word_equal(argument, "start"), reply);
	if (strcmp(verb, "capture") == 0)
		return capture(reply);
	if (strcmp(verb, "segment") == 0)
		return finish(analyzer_begin_segment(argument), reply);
	if (strcmp(verb, "set") == 0)
		return set_option(argument, reply);
	text_add(reply, "the game runs a version of Culprit that does not know this command");
	return false;
}

static void run_commands(void)
{
	thread_own_descriptors();
	control = control_create(socket_folder);
	for (bool works = control != NULL; works;)
		works = control_serve(control, answer, NULL);
}

void control_worker_prepare(void)
{
	control_default_folder(socket_folder);
}

void control_worker_start(const struct run_info *run_info)
{
	run = run_info;
	thread_start("culprit-control", run_commands, "culprit ctl");
}

void control_worker_withdraw(void)
{
	control_unlink(control);
}
