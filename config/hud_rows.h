/* The value of `rows` and `full_rows`: names of rows and of presets, in the order in which they are shown. */
#pragma once

#include "base/text.h"

enum hud_row {
#define ROW(constant, ...) constant,
#define PRESET(...)
#include "config/hud_rows.def"
	ROW_COUNT,
};

/* A set of rows is a uint32_t of these bits. */
#define ROW_BIT(row) (UINT32_C(1) << (row))

/* The names in the order typed, without repeats. All zeros is the empty list. */
struct hud_rows {
	uint8_t count;
	uint8_t names[ROW_COUNT + 8];
};

/* The rows with the presets expanded, without repeats. */
struct row_list {
	enum hud_row at[ROW_COUNT];
	int count;
	uint32_t all;
	uint32_t named; /* The rows that the user named. These are shown even with no data. */
	bool is_line;   /* The rows are side by side, and not one below another. */
};

/* `rows` must start zeroed. Overwrites `typed`. On failure, may add a specific reason to `why`. */
bool hud_rows_parse(char *typed, struct hud_rows *rows, struct text *why);
/* Returns the main name of the row with this name or alias, or NULL if there is no such row. */
const char *hud_rows_name(const char *typed);

void hud_rows_describe(const struct hud_rows *rows, struct text *out);
/* Lists the accepted names, presets first, for `index` from 0. Returns NULL after the last name. */
const char *hud_rows_word(size_t index);

struct row_list hud_rows_list(const struct hud_rows *rows);
/* Returns the rows of the preset `full`. */
struct row_list hud_rows_full(void);
