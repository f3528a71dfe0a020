#include "config/word.h"

#include <string.h>

#define WORD_LETTERS_MAX 40
#define CITED_BYTES 64

static const char blanks[][4] = { " ", "\t", "\r", "\n", "\f", "\v", "\u00A0", "\u202F", "\u200B", "\u3000", "\uFEFF" };

struct quotes {
	char open[4];
	char close[4];
};

static const struct quotes quote_pairs[] = { { "\"", "\"" }, { "'", "'" }, { "“", "”" }, { "‘", "’" } };

static char lower(char letter)
{
	return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static const char *skip_separators(const char *string)
{
	return string + strspn(string, " -_");
}

/* Separators are skipped only after a letter, so that "-1" does not equal "1". */
static const char *next_letter(const char *string)
{
	return skip_separators(string + 1);
}

bool word_equal(const char *a, const char *b)
{
	for (; *a && lower(*a) == lower(*b); b = next_letter(b))
		a = next_letter(a);
	return !*a && !*b;
}

static size_t letters_of(const char *word, char letters[WORD_LETTERS_MAX])
{
	size_t count = 0;

	for (word = skip_separators(word); *word; word = next_letter(word)) {
		if (count == WORD_LETTERS_MAX)
			return SIZE_MAX;
		letters[count++] = lower(*word);
	}
	return count;
}

/* An edit adds, drops or changes a letter, or swaps two neighbouring letters. */
size_t word_distance(const char *a, const char *b)
{
	char from[WORD_LETTERS_MAX], to[WORD_LETTERS_MAX];
	size_t rows = letters_of(a, from), columns = letters_of(b, to);
	uint8_t edits[WORD_LETTERS_MAX + 1][WORD_LETTERS_MAX + 1] = { 0 };

	if (rows == SIZE_MAX || columns == SIZE_MAX)
		return SIZE_MAX;
	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			size_t least = i + j;

			if (i && j) {
				least = edits[i - 1][j - 1] + (from[i - 1] != to[j - 1]);
				least = MIN(least, edits[i - 1][j] + 1u);
				least = MIN(least, edits[i][j - 1] + 1u);
			}
			if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
				least = MIN(least, edits[i - 2][j - 2] + 1u);
			edits[i][j] = least;
		}
	}
	return edits[rows][columns];
}

bool word_starts_with(const char *string, const char *start)
{
	for (; *start; string++, start++)
		if (lower(*string) != lower(*start))
			return false;
	return true;
}

bool word_drop_ending(char *string, const char *ending)
{
	size_t length = strlen(string), ending_length = strlen(ending);

	if (length <= ending_length || !word_starts_with(string + length - ending_length, ending))
		return false;
	string[length - ending_length] = '\0';
	return true;
}

bool word_matches(const char *pattern, const char *string)
{
	const char *after_star = NULL, *star_covers_to = NULL;

	while (*string) {
		if (*pattern == '*') {
			after_star = ++pattern;
			star_covers_to = string;
		} else if (lower(*pattern) == lower(*string)) {
			pattern++;
			string++;
		} else if (after_star) {
			pattern = after_star;
			string = ++star_covers_to;
		} else {
			return false;
		}
	}
	return !pattern[strspn(pattern, "*")];
}

/* Returns the length in bytes of the blank at the start of the string, or 0 if there is none. */
static size_t blank_bytes(const char *string)
{
	for (size_t i = 0; i < COUNT_OF(blanks); i++)
		if (word_starts_with(string, blanks[i]))
			return strlen(blanks[i]);
	return 0;
}

static char *skip_blanks(char *string)
{
	for (size_t bytes; (bytes = blank_bytes(string));)
		string += bytes;
	return string;
}

char *word_trim(char *string)
{
	char *start = skip_blanks(string), *end = start;

	for (char *at = start; *at; at = skip_blanks(end))
		end = at + 1;
	*end = '\0';
	return start;
}

static const struct quotes *quotes_opening(const char *string)
{
	for (size_t i = 0; i < COUNT_OF(quote_pairs); i++)
		if (word_starts_with(string, quote_pairs[i].open))
			return &quote_pairs[i];
	return NULL;
}

char *word_quoted_end(char *string)
{
	const struct quotes *quotes = quotes_opening(string);

	if (!quotes)
		return NULL;
	for (char *at = string + strlen(quotes->open); (at = strstr(at, quotes->close));) {
		at += strlen(quotes->close);
		if (strchr("#;", *skip_blanks(at)))
			return at;
	}
	return NULL;
}

char *word_unquote(char *string)
{
	const struct quotes *quotes = quotes_opening(string);

	if (!quotes)
		return string;
	return word_drop_ending(string, quotes->close) ? string + strlen(quotes->open) : NULL;
}

void word_add_as_value(struct text *out, const char *string)
{
	const struct quotes *quotes = quote_pairs;
	bool needs_quotes = strpbrk(string, "#;") != NULL;

	/* A control character needs no quotes, since text_add_plain replaces it. */
	for (const char *at = string; *at; at++)
		needs_quotes |= (unsigned char)*at >= ' ' && blank_bytes(at) > 0;
	while (strstr(string, quotes->close) && quotes + 1 < quote_pairs + COUNT_OF(quote_pairs))
		quotes++;
	text_add(out, needs_quotes ? quotes->open : "");
	text_add_plain(out, string);
	text_add(out, needs_quotes ? quotes->close : "");
}

void word_cite(struct text *message, const char *typed)
{
	char buffer[CITED_BYTES];
	struct text cited = TEXT_ON(buffer);

	text_add_plain(&cited, typed);
	text_format(message, "\"%s%s\"", buffer, cited.cut ? "..." : "");
}
