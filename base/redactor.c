#include "base/redactor.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define USER_WORD "USER"
#define HOST_WORD "HOST"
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

static void learn(struct redactor *known, const char *name, size_t length, const char *replacement)
{
	if (length == 0 || length >= REDACTOR_NAME_BYTES || known->name_count == REDACTOR_NAMES_MAX ||
	    is_listed(ordinary_names, name, length))
		return;
	for (size_t i = 0; i < known->name_count; i++)
		if (known->names[i].length == length && memcmp(known->names[i].text, name, length) == 0)
			return;

	struct redacted_name *added = &known->names[known->name_count++];

	*added = (struct redacted_name){ .length = length, .replacement = replacement };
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

static const char *replace_own_home(struct redactor *known, struct text *out, const char *at)
{
	const char *longest = NULL;

	for (size_t i = 0; i < COUNT_OF(known->homes); i++) {
		const char *end = known->homes[i][0] ? skip(skip_root(at), known->homes[i]) : NULL;

		if (end && name_length(end, false) == 0 && (!longest || end > longest))
			longest = end;
	}
	if (longest)
		text_add(out, "~");
	return longest;
}

static const char *replace_in_place(struct redactor *known, struct text *out, const char *at, bool starts_path)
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
			learn(known, name, length, USER_WORD);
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

static const char *replace_name(struct redactor *known, struct text *out, struct source source, const char *at)
{
	const struct redacted_name *found = NULL;

	for (const struct redacted_name *name = known->names; name < known->names + known->name_count; name++) {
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
static bool rewrite(struct redactor *known, struct text *out, struct source source)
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
		char buffer[2 * REDACTOR_NAME_BYTES];
		struct text replacement = TEXT_ON(buffer);
		const char *end = starts_path ? replace_own_home(known, &replacement, at) : NULL;

		if (!end)
			end = replace_in_place(known, &replacement, at, starts_path);
		if (!end && starts_word)
			end = replace_name(known, &replacement, source, at);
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

static void learn_from(struct redactor *known, const char *string, size_t length)
{
	rewrite(known, TEXT_DISCARDED, (struct source){ string, string + length });
}

static void keep_home(struct redactor *known, char kept[PATH_MAX], const char *home)
{
	struct text text = text_on(kept, PATH_MAX);
	size_t length = strlen(home);

	while (length > 0 && home[length - 1] == '/')
		length--;
	learn_from(known, home, length);
	if (*home == '/')
		text_add_bytes(&text, home, length);
}

/* The user database is not asked, since it may lie on the network. */
static void begin(struct redactor *known)
{
	const char *home = secure_getenv("HOME"),
			   *users[] = { secure_getenv("USER"), secure_getenv("LOGNAME"), secure_getenv("SUDO_USER") };
	char real[PATH_MAX], host[REDACTOR_NAME_BYTES] = "";

	known->has_begun = true;
	TEXT_PRINT(known->homes[0], "/root");
	for (size_t i = 0; i < COUNT_OF(users); i++)
		if (users[i])
			learn(known, users[i], strlen(users[i]), USER_WORD);
	if (home)
		keep_home(known, known->homes[1], home);
	if (home && realpath(home, real))
		keep_home(known, known->homes[2], real);
	if (gethostname(host, sizeof(host) - 1) == 0) {
		learn(known, host, strlen(host), HOST_WORD);
		learn(known, host, strcspn(host, "."), HOST_WORD);
	}
}

bool redactor_rewrite(struct redactor *redactor, struct text *text, const char *string, size_t length)
{
	if (!redactor->has_begun)
		begin(redactor);
	return rewrite(redactor, text, (struct source){ string, string + length });
}

void redactor_add(struct redactor *redactor, struct text *text, const char *string)
{
	if (!redactor_rewrite(redactor, text, string, strlen(string)))
		text_add(text, string);
}
