/* inih skips empty lines and comment lines, and splits the others into key and value. Two things are parsed here:
 * - Headings. inih cuts them at 49 bytes, and after a broken one it silently stays in the section before.
 * - A comment at the end of a line. inih would find one inside quotes, and miss one with no space before it. */
#include "config/ini_file.h"

#include <errno.h>
#include <fcntl.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "config/switches.h"
#include "config/value.h"
#include "config/word.h"

/* Room for the longest value, which is a path. Anything beyond this in a line can only be a comment. */
#define LINE_BYTES (4 * PATH_MAX)

struct reader {
	const struct ini_request *request;
	struct settings *scopes;
	struct settings *section; /* NULL where values are checked but not kept. */
	bool in_bad_section;
	char *rest; /* NULL after the last line. */
	int line;
	struct config scratch;
};

static void report(const struct reader *reader, const char *problem)
{
	reader->request->on_problem(reader->request->context, reader->line, problem);
}

/* These are variables in Debian's build of inih. Culprit's copy is private, so a game's own inih is not affected. */
__attribute__((constructor)) static void set_dialect(void)
{
	ini_allow_no_value = true;
	ini_allow_inline_comments = false;
	ini_use_stack = false;
	ini_initial_alloc = LINE_BYTES;
}

/* Returns the text between the brackets. Returns NULL if there is no "]", or if more than a comment follows it. */
static char *heading_of(char *line)
{
	for (char *close = line; (close = strchr(close + 1, ']'));) {
		if (strchr("#;", close[1 + strspn(close + 1, " \t")])) {
			*close = '\0';
			return word_trim(line + 1);
		}
	}
	return NULL;
}

/* Returns the NAME of "game NAME" without any ".exe", or NULL for any other heading. */
static const char *game_pattern(char *heading)
{
	size_t gap = word_starts_with(heading, "game") ? strspn(heading + strlen("game"), " \t:") : 0;
	char *name = gap ? word_unquote(heading + strlen("game") + gap) : NULL;

	if (!name || !*name)
		return NULL;
	word_drop_ending(name, ".exe");
	return name;
}

static void enter_section(struct reader *reader, char *line)
{
	char buffer[LOG_LINE_BYTES];
	struct text problem = TEXT_ON(buffer);

	word_cite(&problem, line);

	char *heading = heading_of(line);
	const char *pattern = heading ? game_pattern(heading) : NULL, *game = reader->request->game;

	reader->section = NULL;
	reader->in_bad_section = false;
	if (pattern) {
		if (game && word_matches(pattern, game))
			reader->section = &reader->scopes[INI_THIS_GAME];
	} else if (heading && word_equal(heading, "culprit")) {
		reader->section = &reader->scopes[INI_EVERY_GAME];
	} else {
		reader->in_bad_section = true;
		text_add(&problem, " is neither [culprit] nor [game NAME], so the keys under it are ignored");
		report(reader, buffer);
	}
}

/* inih's reader. Unlike fgets, it counts lines and also ends a line at a lone CR. The line is trimmed, so that inih
 * never treats an indented key as a continuation of the value above it. */
static char *read_line(char *buffer, int capacity, void *context)
{
	struct reader *reader = context;
	struct text output = text_on(buffer, capacity);
	char *line = reader->rest;

	if (!line)
		return NULL;

	char *end = line + strcspn(line, "\r\n");

	reader->rest = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
	reader->line++;
	*end = '\0';
	line = word_trim(line);
	if (*line == '[')
		enter_section(reader, line);
	else if (!reader->in_bad_section)
		text_add(&output, line);
	return buffer;
}

/* A path may contain # and ; so a comment after a path needs a blank before it. typed[-1] must be readable. */
static const char *without_comment(char *typed, bool is_path)
{
	char *value = word_trim(typed), *end = word_quoted_end(value);

	if (!end)
		for (end = value; *end; end++)
			if (strchr("#;", *end) && (!is_path || end[-1] == ' ' || end[-1] == '\t'))
				break;
	*end = '\0';
	return word_trim(value);
}

/* Detects a list such as "mpv;vlc", whose second name would silently be read as a comment. */
static bool has_semicolon_in_list(const struct option_def *option, char *typed)
{
	char *value = word_trim(typed), *mark = strpbrk(value, "#;");

	if (option->type != OPTION_NAMES && option->type != OPTION_ROWS && option->type != OPTION_FPS_LIMITS)
		return false;
	return mark && *mark == ';' && mark > value && !strchr(" \t", mark[-1]) && !strchr(" \t;", mark[1]) &&
	       !word_quoted_end(value);
}

/* `typed` is the value with any comment, or NULL for a key alone. */
static void parse_key(struct reader *reader, const char *key, char *typed)
{
	struct settings *settings = reader->section;
	char buffer[LOG_LINE_BYTES];
	struct text problem = TEXT_ON(buffer);
	struct option_def unregistered;
	/* A switch in another game's section must not use up an entry of the table of options. */
	const struct option_def *option = !settings && word_starts_with(key, SWITCH_PREFIX)
	                                      ? switches_check(key, &unregistered, &problem)
	                                      : option_find(key, &problem);

	if (option && typed && has_semicolon_in_list(option, typed)) {
		text_format(&problem, "the ; in %s could part a list or begin a comment, so write + or put a space before it",
		            option->key);
		if (settings)
			settings->refused[option - options] = true;
	} else if (option) {
		const char *value = typed ? without_comment(typed, option->type == OPTION_PATH) : NULL;
		bool good = value_parse(option, value, reader->request->dirs, settings ? &settings->values : &reader->scratch,
		                        &problem);

		if (settings)
			(good ? settings->set : settings->refused)[option - options] = true;
		if (settings && good)
			settings->lines[option - options] = reader->line;
	} else if (!typed && strpbrk(key, " \t")) {
		problem = TEXT_ON(buffer);
		word_cite(&problem, key);
		text_add(&problem, " is not of the form key = value; a comment starts with #");
	}
	if (problem.length)
		report(reader, buffer);
}

/* inih's handler. The strings are in the buffer that read_line filled, so they may be modified in place. */
static int handle_line(void *context, const char *section, const char *key, const char *value)
{
	char *comment = strpbrk(key, "#;");

	(void)section;
	if (comment)
		*comment = '\0';
	parse_key(context, word_trim((char *)key), comment ? NULL : (char *)value);
	return 1;
}

static const char *why_not_a_file(const struct stat *status)
{
	if (S_ISDIR(status->st_mode))
		return "it is a folder";
	if (!S_ISREG(status->st_mode))
		return "it is not a regular file";
	return status->st_size > INI_FILE_BYTES_MAX ? "it is larger than 1 MiB" : NULL;
}

static const char *why_not_text(const char *bytes, size_t count)
{
	bool has_nul = strlen(bytes) < count;

	if (word_starts_with(bytes, "\xFF\xFE") || word_starts_with(bytes, "\xFE\xFF") ||
	    (has_nul && count >= 2 && !bytes[0] != !bytes[1]))
		return "it is UTF-16 or UTF-32 text; save it as UTF-8";
	return has_nul ? "it holds NUL bytes; save it as UTF-8 text" : NULL;
}

/* Returns NULL on success, or else why the file cannot be used. The caller frees *bytes in both cases. */
static const char *read_text(const char *path, char **bytes)
{
	struct stat status;

	/* Merely opening a device can have side effects, so the file's type is checked first. */
	if (stat(path, &status) != 0)
		return strerror(errno);

	const char *why = why_not_a_file(&status);

	if (why)
		return why;

	int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (file < 0)
		return strerror(errno);
	*bytes = calloc(status.st_size + 1, 1);

	ssize_t count = *bytes ? read(file, *bytes, status.st_size) : -1;

	why = count < 0 ? strerror(errno) : why_not_text(*bytes, count);
	close(file);
	return why;
}

bool ini_file_read(const struct ini_request *request, struct settings settings[INI_SCOPE_COUNT])
{
	struct reader reader = { .request = request, .scopes = settings, .section = &settings[INI_EVERY_GAME] };
	char *bytes = NULL;
	const char *why = read_text(request->path, &bytes);

	memset(settings, 0, INI_SCOPE_COUNT * sizeof(*settings));
	reader.rest = bytes;
	if (!why && ini_parse_stream(read_line, &reader, handle_line, &reader) < 0)
		why = "out of memory";
	free(bytes);
	if (why) {
		char buffer[LOG_LINE_BYTES];
		struct text problem = TEXT_ON(buffer);

		text_format(&problem, "not read: %s", why);
		request->on_problem(request->context, 0, buffer);
	}
	return !why;
}
