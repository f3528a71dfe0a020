#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "cli/commands/command.h"
#include "cli/commands/shared_flags.h"
#include "cli/redact.h"
#include "cli/report.h"
#include "cli/text/phrase.h"
#include "config/describe.h"
#include "config/options.h"
#include "os/control.h"

#define GAMES_MAX 256

static bool take_pid(void *target, const char *argument)
{
	char *end;
	long pid = strtol(argument, &end, 10);

	*(int32_t *)target = (int32_t)pid;
	return !*end && pid > 0 && pid < INT32_MAX;
}

static bool take_assignment(void *target, const char *argument)
{
	struct text problem = EMPTY_TEXT(LOG_LINE_BYTES);

	if (!config_check(argument, &problem))
		command_refuse(problem.data, NULL);
	return flag_keep(target, argument);
}

/* Returns the argument to send. If the request is wrong, prints an error and exits. */
static const char *check_request(const char *name, const char *argument)
{
	const struct flag *verb = command_ctl.verbs;
	const char *sent = "";

	while (verb->name && strcmp(name, verb->name) != 0)
		verb++;
	if (!verb->name)
		command_refuse("there is no request", name);
	if (!verb->argument && argument)
		command_refuse("one argument too many:", argument);
	if (!verb->argument)
		return sent;

	size_t length = argument ? strlen(argument) : 0;

	if (!length)
		command_refuse("a value must follow", name);
	if (length >= CONTROL_ARGUMENT_BYTES)
		command_refuse("the value is too long for", name);
	command_take(verb, "", &sent, argument);
	return sent;
}

static void print_games(const char *folder, const struct control_game *games, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		char buffer[CONTROL_REPLY_BYTES], name[256];
		struct text reply = TEXT_ON(buffer);
		json_t *status = control_ask(folder, &games[i], "status", "", &reply) ? json_loads(buffer, 0, NULL) : NULL;
		const char *game = json_string_value(json_object_get(status, "game"));

		TEXT_COPY_PLAIN(name, game ? game : "(no answer)");
		fprintf(stderr, "  %7d  %s\n", games[i].pid ? games[i].pid : games[i].own_pid, name);
		json_decref(status);
	}
}

/* Prefers a match on the pid that `ps` shows here, then on the pid that a game has inside its container. With a `pid`
 * of 0, any game matches. Returns NULL if no game or several games match. */
static const struct control_game *find_game(const struct control_game *games, size_t count, int32_t pid)
{
	const struct control_game *found = NULL;
	size_t matches = 0;

	for (size_t i = 0; i < count; i++) {
		if (pid && games[i].pid == pid)
			return &games[i];
		if (!pid || games[i].own_pid == pid) {
			found = &games[i];
			matches++;
		}
	}
	return matches == 1 ? found : NULL;
}

static void print_reply(char *reply)
{
	char plain[3 * CONTROL_REPLY_BYTES], *rest;

	for (const char *line = strtok_r(reply, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		TEXT_COPY_PLAIN(plain, line);
		puts(plain);
	}
}

static int print_status(const char *reply)
{
	json_t *status = json_loads(reply, 0, NULL);
	bool printed = status && redact_print(status, stdout, REPORT_JSON_FLAGS);

	if (printed)
		putchar('\n');
	else
		log_problem("the game's status cannot be %s", status ? "printed" : "read");
	json_decref(status);
	return printed ? STATUS_DONE : STATUS_FAILED;
}

static int send_request(int32_t pid, const char *verb, const char *argument)
{
	char folder[PATH_MAX], buffer[CONTROL_REPLY_BYTES];
	struct text reply = TEXT_ON(buffer);
	struct control_game games[GAMES_MAX];
	size_t count;

	control_default_folder(folder);
	if (!control_list(folder, games, COUNT_OF(games), &count))
		return STATUS_FAILED;

	const struct control_game *game = find_game(games, count, pid);

	if (!game) {
		if (!count)
			log_problem("no game of yours is running under Culprit; one can be reached once it has shown a frame");
		else if (pid)
			log_problem("%d is not the pid of a game under Culprit; these are running:", pid);
		else
			log_problem("%zu games are running; choose one with --pid:", count);
		print_games(folder, games, count);
		return STATUS_FAILED;
	}
	if (!control_ask(folder, game, verb, argument, &reply)) {
		log_problem("%s", buffer);
		return STATUS_FAILED;
	}
	if (strcmp(verb, "status") == 0)
		return print_status(buffer);
	print_reply(buffer);
	return STATUS_DONE;
}

static int run(int argc, char **argv)
{
	int32_t pid = 0;
	char **operands = command_parse(&command_ctl, argc, argv, &pid);

	if (!operands[0])
		command_refuse("the request is missing", NULL);
	return send_request(pid, operands[0], check_request(operands[0], operands[1]));
}

static const struct flag verbs[] = {
	{ "status", .help = "Print the game's state as JSON" },
	{ "mode", "M", "Set the HUD to off, fps or full", .words = { HUD_MODE_WORDS }, .takes = "off, fps or full",
	  .take = flag_keep },
	{ "record", "start|stop", "Start or stop writing frames.csv", .words = { "start", "stop" },
	  .takes = "start or stop", .take = flag_keep },
	{ "capture", .help = "Save the last 30 s, for `culprit replay` too, and the game's image" },
	{ "segment", "NAME", "Begin a named segment", .take = flag_keep },
	{ "set", "KEY=VALUE", "Change an option for this run", .completes = COMPLETES_OPTION, .take = take_assignment },
	{ 0 },
};

static const struct flag flags[] = {
	{ "pid", "N", "Which game, if several are running", .takes = "a process id", .take = take_pid },
	{ 0 },
};

const struct command command_ctl = {
	.name = "ctl",
	.usage = "[--pid N] REQUEST",
	.summary = "Steer a running game",
	.description = { "Does what the hotkeys do, to a running game of yours." },
	.verbs = verbs,
	.groups = { { .flags = flags }, { .flags = redaction_flags } },
	.operands_max = 2,
	.run = run,
};
