#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/shared_paths.h"
#include "cli/commands/environment.h"
#include "cli/doctor/checks.h"
#include "cli/doctor/verdict.h"
#include "cli/text/shell.h"
#include "config/exclusion.h"
#include "config/load.h"
#include "config/lookup.h"
#include "config/value.h"
#include "config/word.h"

#define TOPIC "Options"
#define ASSIGNMENT_COLUMNS 28

static struct config_source *source;

/* Returns the line number in a message about the ini file, 0 if the message is about the whole file, or -1 if it is
 * about something else. Such a message begins with the file's path, or with "..." and the end of a long path. */
static long line_of(const char *problem, const char *path)
{
	bool is_cut = word_starts_with(problem, "...");

	problem += is_cut ? strlen("...") : 0;
	for (const char *end = path; *end && (is_cut || end == path); end++)
		if (word_starts_with(problem, end) && problem[strlen(end)] == ':')
			return strtol(problem + strlen(end) + 1, NULL, 10);
	return -1;
}

static void suggest_for_unread_file(const char *path)
{
	struct shell_word file = shell_word(path);

	if (environment_or("CULPRIT_CONFIG_FILE", NULL))
		verdict_print_fix("unset CULPRIT_CONFIG_FILE");
	else if (access(path, R_OK) != 0 && errno == EACCES)
		verdict_print_fix("sudo chown \"$USER\" %s && chmod u+r %s", file.text, file.text);
	else
		verdict_print_fix("mv --backup=numbered -T %s %s.unread    # sets it aside", file.text, file.text);
}

static void print_problem(const char *problem)
{
	const char *path = source ? config_source_path(source) : "";
	long line = line_of(problem, path);

	verdict_print(VERDICT_BROKEN, TOPIC, "%s", problem);
	if (line > 0)
		verdict_print_fix("${EDITOR:-nano} +%ld %s", line, shell_word(path).text);
	else if (word_starts_with(problem, "CULPRIT_CONFIG:"))
		verdict_print_fix("unset CULPRIT_CONFIG");
	else if (line == 0 || strstr(problem, "CULPRIT_CONFIG_FILE"))
		suggest_for_unread_file(path);
	else if (strstr(problem, "HOME"))
		verdict_print_fix("export HOME=\"$(getent passwd \"$(id -u)\" | cut -d: -f6)\"");
}

/* The suggested command keeps the other options in CULPRIT_CONFIG. */
static void suggest_setting(const char *key, const char *value)
{
	verdict_print_fix("export CULPRIT_CONFIG=%s%s=%s",
	                  environment_or("CULPRIT_CONFIG", NULL) ? "\"$CULPRIT_CONFIG\"," : "", key,
	                  shell_word(value).text);
}

static void print_in_force(const struct config *config)
{
	const char *path = config_source_path(source);
	size_t set_count = 0;

	for (size_t i = 0; i < option_count; i++)
		set_count += !config_origin(source, &options[i]).is_default;
	verdict_print(VERDICT_OK, TOPIC, "%s at their defaults. The ini file%s is %s",
	              set_count ? "All but these are" : "All are", access(path, F_OK) == 0 ? "" : ", which does not exist,",
	              *path ? path : "not known");
	for (size_t i = 0; i < option_count; i++) {
		struct config_origin origin = config_origin(source, &options[i]);
		char buffer[2 * PATH_MAX];
		struct text line = TEXT_ON(buffer);

		if (origin.is_default)
			continue;
		text_format(&line, "%s = ", options[i].key);
		value_describe(&options[i], config, &line);
		if (origin.line)
			verdict_print_detail("%-*s  from line %d%s", ASSIGNMENT_COLUMNS, buffer, origin.line,
			                     origin.is_for_game ? ", in a [game] section" : "");
		else
			verdict_print_detail("%-*s  from CULPRIT_CONFIG", ASSIGNMENT_COLUMNS, buffer);
	}
}

/* Suggests changing the option where it was set. If it is at its default, suggests setting it to a folder in /tmp. */
static void suggest_for_option(const char *key)
{
	struct config_origin origin = config_origin(source, option_find(key, TEXT_DISCARDED));

	if (origin.is_default)
		suggest_setting(key, "/tmp/culprit");
	else if (origin.line)
		verdict_print_fix("${EDITOR:-nano} +%d %s", origin.line, shell_word(config_source_path(source)).text);
	else
		verdict_print_fix("unset CULPRIT_CONFIG");
}

static void print_if_excluded(const char *game, const struct config *config)
{
	char name[NAME_MAX + 1];

	TEXT_COPY_PLAIN(name, game);

	bool is_windows = word_drop_ending(name, ".exe");
	const char *reason = exclusion_reason(&(struct program){ name, is_windows, NULL }, &config->deny, &config->allow);

	if (!reason)
		return;
	verdict_print(VERDICT_NOTE, TOPIC, "%s %s, so it is left alone. To take it all the same:", name, reason);

	char buffer[sizeof(config->allow) + sizeof(name)];

	TEXT_PRINT(buffer, "%s%s%s", config->allow.text, config->allow.text[0] ? "+" : "", name);
	/* A comma would end the option, and a plus would end the name, so each becomes a wildcard. */
	for (char *at = buffer; *at; at++)
		if (*at == ',' || (*at == '+' && at > buffer + strlen(config->allow.text)))
			*at = '*';
	suggest_setting("allow", buffer);
}

/* Permissions do not show a full or read-only disk, so this makes and removes a folder in the nearest one that exists.
 */
static void check_output_folder(const char *folder)
{
	char nearest[PATH_MAX], test_folder[PATH_MAX + 32];

	if (!*folder) {
		verdict_print(VERDICT_NOTE, "Output", "output_dir is none, so nothing is recorded.");
		return;
	}
	TEXT_PRINT(nearest, "%s", folder);
	while (*nearest && access(nearest, F_OK) != 0)
		*strrchr(nearest, '/') = '\0';
	TEXT_PRINT(test_folder, "%s/.culprit-XXXXXX", nearest);

	int reached = shared_path_open(folder, false);

	if (reached >= 0)
		close(reached);
	if ((reached >= 0 || !shared_path_was_refused(errno)) && mkdtemp(test_folder)) {
		rmdir(test_folder);
		verdict_print(VERDICT_OK, "Output", "Recordings go to %s", folder);
		return;
	}

	int error = errno;

	verdict_print(VERDICT_BROKEN, "Output", "Nothing can be recorded in %s: %s: %s.", folder, *nearest ? nearest : "/",
	              shared_path_strerror(error));
	if (error == EACCES)
		verdict_print_fix("sudo install -d -o \"$USER\" %s", shell_word(folder).text);
	else
		suggest_for_option("output_dir");
}

void check_options(const char *game)
{
	static struct config config;

	log_divert(print_problem);
	source = config_source_create(game);
	if (source)
		config_load(source, &config);
	log_divert(NULL);
	if (!source) {
		verdict_print(VERDICT_BROKEN, TOPIC, "Out of memory.");
		return;
	}
	if (config.font[0] && access(config.font, R_OK) != 0) {
		verdict_print(VERDICT_BROKEN, TOPIC, "The font %s cannot be read: %s.", config.font, strerror(errno));
		suggest_for_option("font");
	}
	print_in_force(&config);
	if (game)
		print_if_excluded(game, &config);
	check_output_folder(config.output_dir);
	config_source_destroy(source);
}
