#include "cli/model/zone_search.h"

#include <string.h>
#include <wctype.h>

#include "config/word.h"

#define SUGGESTIONS_MAX 3
/* A suggested name may differ by one typo, plus one more for each so many letters. */
#define LETTERS_PER_TYPO 4

static bool is_same_in_any_case(const char *a, const char *b)
{
	while (*a && *b)
		if (towlower(text_next_character(&a)) != towlower(text_next_character(&b)))
			return false;
	return !*a && !*b;
}

enum zone_match zone_search_match(const char *typed, const char *name)
{
	if (is_same_in_any_case(typed, name))
		return MATCH_NAME;
	return word_equal(typed, name) || word_matches(typed, name) ? MATCH_LOOSE : MATCH_NONE;
}

bool zone_search_is_first(const struct zone_rows *rows, size_t at)
{
	for (size_t i = 0; i < at; i++)
		if (strcmp(rows->at[i].name, rows->at[at].name) == 0)
			return false;
	return true;
}

/* A name that contains the typed text counts as one typo away. */
static size_t distance_to(const char *typed, const char *name)
{
	return strcasestr(name, typed) ? 1 : word_distance(typed, name);
}

void zone_search_suggest(struct text *text, const char *typed, const struct zone_rows *trees, size_t tree_count)
{
	size_t least = 1 + strlen(typed) / LETTERS_PER_TYPO, suggested = 0;

	for (const struct zone_rows *rows = trees; rows < trees + tree_count; rows++) {
		for (size_t i = 0; i < rows->count; i++) {
			size_t distance = distance_to(typed, rows->at[i].name);

			least = MIN(least, distance);
		}
	}
	for (const struct zone_rows *rows = trees; rows < trees + tree_count; rows++)
		for (size_t i = 0; i < rows->count && suggested < SUGGESTIONS_MAX; i++)
			if (distance_to(typed, rows->at[i].name) == least && zone_search_is_first(rows, i))
				text_format(text, "%s\"%s\"", suggested++ == 0 ? "; did you mean " : " or ", rows->at[i].name);
	text_add(text, suggested > 0 ? "?" : "");
}
