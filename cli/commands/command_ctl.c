#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/log.h"
#include "cli/commands/command.h"
#include "cli/redact.h"
#include "cli/report.h"
#include "config/describe.h"
#include "config/options.h"
#include "config/word.h"
#include "os/control.h"

#define GAMES_MAX 256

static int32_t parse_pid(const char *word)
{
	char *end;
	long pid = strtol(word, &end, 10);

	if (*end || pid <= 0 || pid >= INT32_MAX)
		command_refuse(&command_ctl, "--pid takes a process id, not", word);
	return (int32_t)pid;
}

static void check_assignment(const char *assignment)
{
	char buffer[LOG_LINE_BYTES];
	struct text problem = TEXT_ON(buffer);

	if (!config_check(assignment, &problem))
		command_refuse(&command_ctl, buffer, NULL);
}

/* The option takes more than this request does: two modes for an A/B run. */
static void check_mode(const char *name)
{
	for (enum hud_mode mode = 0; mode < MODE_COUNT; mode++)
		if (word_equal(name, option_find("mode", NULL)->words[mode]))
			return;
	command_refuse(&command_ctl, "mode takes off, fps or full, not", name);
}

/* The argument to send. For a wrong request, says so and exits. */
static const char *check_request(const char *verb, const char *argument)
{
	if (strcmp(verb, "status") == 0 || strcmp(verb, "capture") == 0) {
		if (argument)
			command_refuse(&command_ctl, "one argument too many:", argument);
		return "";
	}
	if (strcmp(verb, "mode") != 0 && strcmp(verb, "record") != 0 && strcmp(verb, "segment") != 0 &&
	    strcmp(verb, "set") != 0)
		command_refuse(&command_ctl, "there is no request", verb);

	size_t length = argument ? strlen(argument) : 0;

	if (!length)
		command_refuse(&command_ctl, "a value must follow", verb);
	if (length >= CONTROL_ARGUMENT_BYTES)
		command_refuse(&command_ctl, "the value is too long for", verb);
	if (strcmp(verb, "record") == 0) {
		if (strcasecmp(argument, "start") != 0 && strcasecmp(argument, "stop") != 0)
			command_refuse(&command_ctl, "record takes start or stop, not", argument);
		return strcasecmp(argument, "start") == 0 ? "start" : "stop";
	}
	if (strcmp(verb, "mode") == 0)
		check_mode(argument);
	else if (strcmp(verb, "set") == 0)
		check_assignment(argument);
	return argument;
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

/* The pid that `ps` shows here comes first, then the one that a game in a container has for itself. */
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
	static const struct option flags[] = {
		{ "pid", required_argument, NULL, 'p' }, OPTION_HELP, OPTION_NO_REDACT, { 0 }
	};
	int32_t pid = 0;

	for (int option; (option = command_next_option(&command_ctl, argc, argv, ":h", flags)) != -1;)
		if (option == 'p')
			pid = parse_pid(optarg);
	if (optind >= argc)
		command_refuse(&command_ctl, "the request is missing", NULL);

	const char *verb = argv[optind++];

	return send_request(pid, verb, check_request(verb, command_optional_argument(&command_ctl, argc, argv)));
}

const struct command command_ctl = {
	.name = "ctl",
	.arguments = "[--pid N] status|mode M|record start|record stop|capture|segment NAME|set KEY=VALUE",
	.purpose = "Steer a running game",
	.help = "Does what the hotkeys do, to a running game of yours.\n\n"
			"  status             Print the game's state as JSON\n"
			"  mode M             Set the HUD to off, fps or full\n"
			"  record start|stop  Start or stop writing frames.csv\n"
			"  capture            Save the last frames and the game's image\n"
			"  segment NAME       Begin a named segment\n"
			"  set KEY=VALUE      Change an option for this run\n"
			"  --pid N            Which game, if several are running\n"
			"  --no-redact        Keep user and host names, and the home folder's path\n",
	.run = run,
};
