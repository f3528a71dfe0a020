#include "cli/redact.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recording/read/reader.h"

#define USER_WORD "USER"
#define HOST_WORD "HOST"
#define NAMES_MAX 32
#define NAME_BYTES 256
/* A shorter name, such as "max" or "will", is too often a word. It is sought only in paths. */
#define DISTINCT_BYTES 5
#define WIDE_MARK_BYTES 3
#define SEPARATORS "/\\"
#define DELIMITERS " \t\r\n\"'`,;()[]<>="

/* Names that identify nobody, or that are common in paths and reports. Each has a space on both sides. */
static const char ordinary_names[] =
	" admin amd arch archlinux batch bazzite bin build cachyos crash culprit data debian deck default desktop dev"
	" display fedora focus frame frozen game gamer games gaming guest home host intel laptop lib linux loading local"
	" localhost main media nixos nobody nvidia overlay pacing paging pipeline player power present public radeon"
	" render resource root runner scene segment server share sleep slowdown src steam steamdeck steamuser submit test"
	" timer tmp ubuntu user users usr var vulkan wine ";

/* Where a path names a user: between `before` and `after`. In both, a slash stands for any run of separators. */
static const struct place {
	const char *before, *after;
	bool is_home;    /* The path up to the name's end becomes "~". Else only the name is replaced. */
	bool at_start;   /* It must begin the path. */
	bool has_spaces; /* A Windows user's name may. */
	bool is_unsure;  /* A disk's name may stand here too, so it is not sought elsewhere. */
} places[] = {
	{ "/home/", "", .is_home = true, .at_start = true },
	{ "/var/home/", "", .is_home = true, .at_start = true },
	{ "/home/", "/.", .at_start = false },
	{ "/run/media/", "", .at_start = false },
	{ "/media/", "/", .at_start = true, .is_unsure = true },
	{ "drive_c/users/", "", .has_spaces = true },
	{ ":/users/", "", .has_spaces = true },
	/* The layer cuts a long path from the left. */
	{ ".../home/", "/", .is_home = true, .at_start = true },
	{ ".../", "/.local/", .is_home = true, .at_start = true },
	{ ".../", "/.steam/", .is_home = true, .at_start = true },
	{ ".../", "/.var/", .is_home = true, .at_start = true },
	{ ".../users/", "/", .at_start = true, .is_unsure = true },
};

static struct {
	bool is_off, has_begun;
	char homes[3][PATH_MAX]; /* Root's, and this user's with and without its links. */
	struct name {
		char text[NAME_BYTES];
		size_t length;
		const char *replacement;
	} names[NAMES_MAX];
	size_t name_count;
} known = { .homes = { "/root" } };

/* A string with a terminator at `end`, and perhaps others before it. */
struct source {
	const char *start, *end;
};

static bool is_among(char byte, const char *set)
{
	return byte && strchr(set, byte);
}

/* Typographic quotes, dashes and the ellipsis, and U+FFFD, which stands for a line break in a recording. */
static bool is_wide_mark(const char *at)
{
	return strncmp(at, "\xE2\x80", 2) == 0 || strncmp(at, "\xEF\xBF\xBD", WIDE_MARK_BYTES) == 0;
}

/* Digits count too. */
static bool is_letter(const char *at)
{
	return (unsigned char)*at >= 0x80 ? !is_wide_mark(at) : isalnum((unsigned char)*at);
}

static bool follows_letter(struct source source, const char *at)
{
	return at > source.start && is_letter(at - 1) &&
	       !(at - source.start >= WIDE_MARK_BYTES && is_wide_mark(at - WIDE_MARK_BYTES));
}

static bool is_listed(const char *list, const char *name, size_t length)
{
	for (const char *space = list; space[1]; space = strchr(space + 1, ' '))
		if (strncasecmp(space + 1, name, length) == 0 && space[length + 1] == ' ')
			return true;
	return false;
}

static void learn(const char *name, size_t length, const char *replacement)
{
	if (length == 0 || length >= NAME_BYTES || known.name_count == NAMES_MAX || is_listed(ordinary_names, name, length))
		return;
	for (size_t i = 0; i < known.name_count; i++)
		if (known.names[i].length == length && memcmp(known.names[i].text, name, length) == 0)
			return;

	struct name *added = &known.names[known.name_count++];

	*added = (struct name){ .length = length, .replacement = replacement };
	memcpy(added->text, name, length);
}

/* What follows the pattern, or NULL if the text does not begin with it. Wine's paths have any case. */
static const char *skip(const char *text, const char *pattern)
{
	while (*pattern) {
		if (*pattern == '/' ? !is_among(*text, SEPARATORS)
		                    : tolower((unsigned char)*text) != tolower((unsigned char)*pattern))
			return NULL;
		text += *pattern == '/' ? strspn(text, SEPARATORS) : 1;
		pattern += *pattern == '/' ? strspn(pattern, "/") : 1;
	}
	return text;
}

/* Of a folder's name, without the full stop of a sentence that it ends. */
static size_t name_length(const char *name, bool has_spaces)
{
	size_t length = strcspn(name, SEPARATORS DELIMITERS ":"), spaced = strcspn(name, SEPARATORS "\",;:");

	if (has_spaces && spaced > length && is_among(name[spaced], SEPARATORS) && name[spaced - 1] != ' ')
		return spaced;
	for (size_t i = 0; i < length; i++)
		if (is_wide_mark(name + i))
			length = i;
	while (length > 0 && name[length - 1] == '.')
		length--;
	return length;
}

/* Wine shows the root folder as a drive, and Steam's container shows it in /run/host. */
static const char *skip_root(const char *path)
{
	const char *below;

	if (isalpha((unsigned char)path[0]) && path[1] == ':')
		path += 2;
	below = skip(path, "/run/host");
	return below ? below : path;
}

/* Each of the next three adds the replacement of what begins at `at`, and returns its end. NULL if there is none. */

static const char *replace_own_home(struct text *out, const char *at)
{
	const char *longest = NULL;

	for (size_t i = 0; i < COUNT_OF(known.homes); i++) {
		const char *end = known.homes[i][0] ? skip(skip_root(at), known.homes[i]) : NULL;

		if (end && name_length(end, false) == 0 && (!longest || end > longest))
			longest = end;
	}
	if (longest)
		text_add(out, "~");
	return longest;
}

static const char *replace_in_place(struct text *out, const char *at, bool starts_path)
{
	for (const struct place *place = places; place < places + COUNT_OF(places); place++) {
		const char *name =
			starts_path || !place->at_start ? skip(place->is_home ? skip_root(at) : at, place->before) : NULL;
		size_t length = name ? name_length(name, place->has_spaces) : 0;

		/* Public and steamuser are folders of every Proton prefix. */
		if (length == 0 || !is_letter(name) || !skip(name + length, place->after) ||
		    (!place->is_home && is_listed(" public steamuser ", name, length)))
			continue;
		if (!place->is_unsure)
			learn(name, length, USER_WORD);
		text_add_bytes(out, at, place->is_home ? 0 : name - at);
		text_add(out, place->is_home ? "~" : USER_WORD);
		return name + length;
	}
	return NULL;
}

/* Whether the word at `at` is part of a path or an address, or of a file's name that is the whole string. */
static bool is_in_path(struct source source, const char *at)
{
	const char *from = at;
	size_t separators = 0, length;

	while (from > source.start && at - from < PATH_MAX && from[-1] && !is_among(from[-1], DELIMITERS))
		from--;
	for (length = 0; length < 2 * (size_t)PATH_MAX && from[length] && !is_among(from[length], DELIMITERS); length++)
		separators += is_among(from[length], SEPARATORS);
	return separators >= 2 || (*from == '~' && separators > 0) || memchr(from, '@', length) ||
	       (from == source.start && from + length == source.end && memchr(from, '.', length - 1));
}

static const char *replace_name(struct text *out, struct source source, const char *at)
{
	const struct name *found = NULL;

	for (const struct name *name = known.names; name < known.names + known.name_count; name++) {
		if (strncasecmp(at, name->text, name->length) != 0 || is_letter(at + name->length) ||
		    (found && found->length > name->length))
			continue;

		bool is_in_identifier = at[name->length] == '_' || (at > source.start && at[-1] == '_');

		if (is_in_path(source, at) ||
		    (name->length >= DISTINCT_BYTES && !is_in_identifier && memcmp(at, name->text, name->length) == 0))
			found = name;
	}
	if (!found)
		return NULL;
	text_add(out, found->replacement);
	return at + found->length;
}

/* False, with nothing added, if the string needs no change. */
static bool rewrite(struct text *out, struct source source)
{
	const char *copied = source.start;

	for (const char *at = source.start; at < source.end;) {
		bool starts_word = !follows_letter(source, at);

		if (at > source.start &&
		    (is_letter(at) ? !starts_word : is_among(*at, SEPARATORS) && is_among(at[-1], SEPARATORS))) {
			at++;
			continue;
		}

		bool starts_path = at == source.start || (starts_word && !is_among(at[-1], SEPARATORS "._-~"));
		char buffer[2 * NAME_BYTES];
		struct text replacement = TEXT_ON(buffer);
		const char *end = starts_path ? replace_own_home(&replacement, at) : NULL;

		if (!end)
			end = replace_in_place(&replacement, at, starts_path);
		if (!end && starts_word)
			end = replace_name(&replacement, source, at);
		if (end) {
			text_add_bytes(out, copied, at - copied);
			text_add(out, buffer);
			copied = end;
		}
		at = end ? end : at + 1;
	}
	if (copied > source.start)
		text_add_bytes(out, copied, source.end - copied);
	return copied > source.start;
}

static void learn_from(const char *string, size_t length)
{
	rewrite(TEXT_DISCARDED, (struct source){ string, string + length });
}

static void keep_home(char kept[PATH_MAX], const char *home)
{
	struct text text = text_on(kept, PATH_MAX);
	size_t length = strlen(home);

	while (length > 0 && home[length - 1] == '/')
		length--;
	learn_from(home, length);
	if (*home == '/')
		text_add_bytes(&text, home, length);
}

/* The user database is not asked, since it may lie on the network. */
static void begin(void)
{
	const char *home = getenv("HOME"), *users[] = { getenv("USER"), getenv("LOGNAME"), getenv("SUDO_USER") };
	char real[PATH_MAX], host[NAME_BYTES] = "";

	if (known.has_begun)
		return;
	known.has_begun = true;
	for (size_t i = 0; i < COUNT_OF(users); i++)
		if (users[i])
			learn(users[i], strlen(users[i]), USER_WORD);
	if (home)
		keep_home(known.homes[1], home);
	if (home && realpath(home, real))
		keep_home(known.homes[2], real);
	if (gethostname(host, sizeof(host) - 1) == 0) {
		learn(host, strlen(host), HOST_WORD);
		learn(host, strcspn(host, "."), HOST_WORD);
	}
}

void redact_turn_off(void)
{
	known.is_off = true;
}

void redact_learn_file(const char *path)
{
	FILE *file = known.is_off ? NULL : reader_open_regular(path);
	char *line = NULL;
	size_t capacity = 0;

	if (!file)
		return;
	begin();
	for (ssize_t length; (length = getline(&line, &capacity, file)) > 0;)
		if (strpbrk(line, SEPARATORS))
			learn_from(line, length);
	free(line);
	fclose(file);
}

void redact_add(struct text *text, const char *string)
{
	begin();
	if (known.is_off || !rewrite(text, (struct source){ string, string + strlen(string) }))
		text_add(text, string);
}

static json_t *copy_string(json_t *string)
{
	const char *bytes = json_string_value(string);
	size_t length = json_string_length(string), capacity = (length + 1) * sizeof(USER_WORD);
	char *buffer = malloc(capacity);

	if (!buffer)
		return NULL;

	struct text text = text_on(buffer, capacity);
	json_t *copy = rewrite(&text, (struct source){ bytes, bytes + length }) ? json_stringn(buffer, text.length)
	                                                                        : json_incref(string);

	free(buffer);
	return copy;
}

/* NULL if out of memory. */
/* NOLINTNEXTLINE(misc-no-recursion): jansson limits the depth of what it reads. */
static json_t *copy_value(json_t *value)
{
	if (json_is_string(value))
		return copy_string(value);
	if (!json_is_array(value) && !json_is_object(value))
		return json_incref(value);

	json_t *copy = json_copy(value);
	bool copied = copy != NULL;

	for (size_t i = 0; copied && i < json_array_size(copy); i++)
		copied = json_array_set_new(copy, i, copy_value(json_array_get(copy, i))) == 0;
	for (void *each = json_object_iter(copy); copied && each; each = json_object_iter_next(copy, each))
		copied = json_object_iter_set_new(copy, each, copy_value(json_object_iter_value(each))) == 0;
	if (!copied)
		json_decref(copy);
	return copied ? copy : NULL;
}

bool redact_dump(const json_t *value, json_dump_callback_t write, void *context, size_t flags)
{
	if (known.is_off)
		return json_dump_callback(value, write, context, flags) == 0;
	begin();

	size_t name_count = known.name_count;
	json_t *copy = copy_value((json_t *)value);

	/* A name that was learned on the way may also stand in an earlier string. */
	if (known.name_count > name_count) {
		json_decref(copy);
		copy = copy_value((json_t *)value);
	}

	bool dumped = copy && json_dump_callback(copy, write, context, flags) == 0;

	json_decref(copy);
	return dumped;
}

static int write_to_stream(const char *bytes, size_t count, void *stream)
{
	return fwrite(bytes, 1, count, stream) == count ? 0 : -1;
}

bool redact_print(const json_t *value, FILE *stream, size_t flags)
{
	return redact_dump(value, write_to_stream, stream, flags);
}
