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

/* As typed, each name once. All zeros is none. */
struct hud_rows {
	uint8_t count;
	uint8_t names[ROW_COUNT + 8];
};

/* With the presets spelt out, each row once. */
struct row_list {
	enum hud_row at[ROW_COUNT];
	int count;
	uint32_t all;
	uint32_t named; /* Asked for by name, so shown even with nothing to say. */
	bool is_line;   /* Side by side, and not one below another. */
};

/* `rows` starts zeroed. Cuts `typed` up. Where there is more to say than what would be accepted, it goes in `why`. */
bool hud_rows_parse(char *typed, struct hud_rows *rows, struct text *why);
/* The own name of the row that goes by this one; NULL if none does. */
const char *hud_rows_name(const char *typed);

void hud_rows_describe(const struct hud_rows *rows, struct text *out);
/* Counting from 0, each name that it takes, the presets first; NULL after the last. */
const char *hud_rows_word(size_t index);

struct row_list hud_rows_list(const struct hud_rows *rows);
/* That of the preset `full`. */
struct row_list hud_rows_full(void);
