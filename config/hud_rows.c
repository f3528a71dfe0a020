#include "config/hud_rows.h"

#include <string.h>

#include "config/word.h"

#define SPELLINGS_MAX 8
#define PANEL_ONLY false
#define FITS_LINE true
#define LIST(...) __VA_ARGS__

enum {
	LAST_ROW = ROW_COUNT - 1, /* The presets are numbered after the rows. */
#define ROW(...)
#define PRESET(constant, ...) constant,
#include "config/hud_rows.def"
	NAME_LINE,
	NAME_COUNT,
};

_Static_assert(NAME_COUNT <= sizeof(((struct hud_rows *)0)->names), "there must be room for every name at once");
_Static_assert(ROW_COUNT <= 32, "a set of rows is a uint32_t");

/* Everything that the option can name: the rows, the presets and `line`. */
static const struct {
	const char *spellings[SPELLINGS_MAX];
	bool fits_line;
	uint8_t rows[ROW_COUNT + 1]; /* A preset's rows, terminated by ROW_COUNT. */
} names[NAME_COUNT] = {
#define ROW(constant, all_names, where, ...) [constant] = { .spellings = { LIST all_names }, .fits_line = (where) },
#define PRESET(constant, name, ...) [constant] = { .spellings = { name }, .rows = { __VA_ARGS__, ROW_COUNT } },
#include "config/hud_rows.def"
	[NAME_LINE] = { .spellings = { "line" }, .rows = { ROW_COUNT } },
};

static const char *main_name(size_t name)
{
	return names[name].spellings[0];
}

/* Returns the index in `names`. Returns -1 if there is no such name, and adds the nearest name to `why`. */
static int find_name(const char *typed, struct text *why)
{
	const char *nearest = NULL;
	size_t least = strlen(typed) > 4 ? 3 : 2;

	/* All main names are tried before any alias, so that a main name wins a tie. */
	for (int i = 0; i < SPELLINGS_MAX * NAME_COUNT; i++) {
		int candidate = i % NAME_COUNT;
		const char *name = names[candidate].spellings[i / NAME_COUNT];
		size_t distance = name ? word_distance(typed, name) : SIZE_MAX;

		if (name && word_equal(typed, name))
			return candidate;
		if (distance < least) {
			least = distance;
			nearest = main_name(candidate);
		}
	}
	text_add(why, "there is no row ");
	word_cite(why, typed);
	if (nearest)
		text_format(why, " (did you mean %s?)", nearest);
	return -1;
}

const char *hud_rows_name(const char *typed)
{
	int name = find_name(typed, TEXT_DISCARDED);

	return name >= 0 && name < ROW_COUNT ? main_name(name) : NULL;
}

bool hud_rows_parse(char *typed, struct hud_rows *rows, struct text *why)
{
	for (char *word; (word = strsep(&typed, "+,"));) {
		word = word_trim(word);
		if (!*word)
			continue;

		int name = find_name(word, why);

		if (name < 0)
			return false;
		if (!memchr(rows->names, name, rows->count))
			rows->names[rows->count++] = (uint8_t)name;
	}

	struct row_list list = hud_rows_list(rows);

	for (enum hud_row row = 0; row < ROW_COUNT && list.is_line; row++) {
		if (list.named & ROW_BIT(row) && !names[row].fits_line) {
			text_format(why, "%s does not fit on one line%s", main_name(row),
			            row == ROW_SLOW ? ", but stutter does" : "");
			return false;
		}
	}
	if (list.is_line && list.count == 0)
		text_add(why, "line needs rows to put on it, as in line+fps+battery");
	return list.count > 0;
}

void hud_rows_describe(const struct hud_rows *rows, struct text *out)
{
	for (size_t i = 0; i < rows->count; i++)
		text_format(out, "%s%s", i ? "+" : "", main_name(rows->names[i]));
}

const char *hud_rows_word(size_t index)
{
	return index < NAME_COUNT ? main_name((index + ROW_COUNT) % NAME_COUNT) : NULL;
}

static void add_row(struct row_list *list, enum hud_row row)
{
	list->all |= ROW_BIT(row);
	list->at[list->count++] = row;
}

/* A row that the user names goes where it is named, even if a preset has that row too. */
struct row_list hud_rows_list(const struct hud_rows *rows)
{
	struct row_list list = { 0 };

	for (size_t i = 0; i < rows->count; i++) {
		list.named |= rows->names[i] < ROW_COUNT ? ROW_BIT(rows->names[i]) : 0;
		list.is_line |= rows->names[i] == NAME_LINE || rows->names[i] == PRESET_BAR;
	}
	for (size_t i = 0; i < rows->count; i++) {
		uint8_t name = rows->names[i];

		if (name < ROW_COUNT)
			add_row(&list, name);
		else
			for (const uint8_t *row = names[name].rows; *row != ROW_COUNT; row++)
				if (!((list.all | list.named) & ROW_BIT(*row)) && (!list.is_line || names[*row].fits_line))
					add_row(&list, *row);
	}
	return list;
}

struct row_list hud_rows_full(void)
{
	return hud_rows_list(&(struct hud_rows){ 1, { PRESET_FULL } });
}
