#include "layer/commands.h"

#include <string.h>

#include "base/clock.h"
#include "base/thread.h"
#include "config/word.h"
#include "layer/analyst.h"
#include "layer/scribe.h"
#include "layer/settings.h"
#include "os/control.h"
#include "recording/emit.h"

/* An answer means that the deed is in the files. */
#define ANSWER_NS (2 * NS_PER_S)
#define CAPTURE_NS (8 * NS_PER_S)

static char socket_folder[PATH_MAX];
static const struct run_info *run;
static _Atomic(struct control *) control;

static const char *mode_name(enum hud_mode mode)
{
	static const char *const names[MODE_COUNT] = { "off", "fps", "full" };

	return names[mode];
}

static bool finish(uint32_t ticket, int64_t timeout_ns, struct text *reply)
{
	if (scribe_await(ticket, clock_now_ns() + timeout_ns))
		return true;
	text_add(reply, "the game took the command, but has yet to write its effect to the disk");
	return false;
}

static bool has_folder(struct text *reply)
{
	if (!scribe_folder())
		text_add(reply, "this run has no folder to write to: see output_dir");
	return scribe_folder() != NULL;
}

static bool tell_status(struct text *reply)
{
	static struct analyst_status status;
	static struct config config;
	static uint32_t config_version;
	uint64_t stutters = 0;

	scribe_await(analyst_ask(REQUEST_STATUS), clock_now_ns() + ANSWER_NS / 4);
	analyst_status(&status);
	settings_refresh(&config, &config_version);
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		stutters += status.run.causes[cause].count;
	emit_open(reply, NULL, '{');
	emit_count(reply, "pid", run->pid);
	emit_string(reply, "game", run->game);
	emit_string(reply, "folder", scribe_folder());
	emit_string(reply, "mode", mode_name(config.mode));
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
			analyst_wake();
			return true;
		}
	}
	text_add(reply, "the modes are off, fps and full");
	return false;
}

static bool capture(struct text *reply)
{
	int before = scribe_last_capture();

	if (!has_folder(reply))
		return false;
	analyst_ask(REQUEST_CAPTURE);
	for (int64_t deadline_ns = clock_now_ns() + CAPTURE_NS;
	     scribe_last_capture() == before && clock_now_ns() < deadline_ns;)
		nanosleep(&(struct timespec){ .tv_nsec = 20 * NS_PER_MS }, NULL);
	if (scribe_last_capture() == before || !scribe_last_capture()) {
		text_add(reply, "the capture was not saved; the game's stderr says why");
		return false;
	}
	text_format(reply, "%s/captures/%d", scribe_folder(), scribe_last_capture());
	return true;
}

static bool answer(__attribute__((unused)) void *context, const char *verb, const char *argument, struct text *reply)
{
	if (strcmp(verb, "status") == 0)
		return tell_status(reply);
	if (strcmp(verb, "mode") == 0)
		return set_mode(argument, reply);
	if (strcmp(verb, "record") == 0 && word_equal(argument, "start"))
		return has_folder(reply) && finish(analyst_ask(REQUEST_RECORD_START), ANSWER_NS, reply);
	if (strcmp(verb, "record") == 0 && word_equal(argument, "stop"))
		return finish(analyst_ask(REQUEST_RECORD_STOP), ANSWER_NS, reply);
	if (strcmp(verb, "capture") == 0)
		return capture(reply);
	if (strcmp(verb, "segment") == 0)
		return finish(analyst_begin_segment(argument), ANSWER_NS, reply);
	if (strcmp(verb, "set") == 0)
		return settings_set(argument, reply) && finish(analyst_ask(REQUEST_STATUS), ANSWER_NS, reply);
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

void commands_prepare(void)
{
	control_default_folder(socket_folder);
}

void commands_start(const struct run_info *run_info)
{
	run = run_info;
	thread_start("culprit-control", run_commands, "culprit ctl");
}

void commands_withdraw(void)
{
	control_unlink(control);
}
