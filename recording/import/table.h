/* The rows of a CSV file, in any of the forms that a spreadsheet may have given it. Not for the layer. */
#pragma once

#include "base/text.h"

#define TABLE_FILE_BYTES_MAX (INT64_C(4) << 30)
#define TABLE_COLUMNS_MAX 256
/* A longer cell is cut. */
#define TABLE_CELL_BYTES 128

struct table_row {
	size_t count;    /* Cells past TABLE_COLUMNS_MAX are dropped. */
	size_t filled;   /* The count without trailing empty cells. */
	bool is_unended; /* The file ends before the row's newline. */
	char cells[TABLE_COLUMNS_MAX][TABLE_CELL_BYTES];
};

/* Returns "" if the row is shorter. */
static inline const char *table_cell(const struct table_row *row, size_t at)
{
	return at < row->count ? row->cells[at] : "";
}

struct table;

/* Returns NULL on failure. Any failure, here or in a later call, adds words to `problem` that continue a sentence begun
 * by the file's name. `problem` must outlive the table. */
struct table *table_open(const char *path, struct text *problem);
/* Accepts NULL. */
void table_close(struct table *table);

enum table_verdict {
	TABLE_SKIP,
	TABLE_HEADER,    /* The data begin after this row. */
	TABLE_FIRST_ROW, /* The data begin with this row. */
};

/* Passes the first lines to `judge`, split by each possible separator in turn, until it finds where the data begin.
 * Returns false if it never does. */
bool table_find_start(struct table *table, enum table_verdict (*judge)(const struct table_row *row, void *context),
                      void *context);
/* Passes each data row that is not blank to `take`. Stops and returns false if `take` does, or on failure. */
bool table_read(struct table *table, bool (*take)(const struct table_row *row, void *context), void *context);

bool table_has_commas_between_cells(const struct table *table);
/* Returns NAN if the cell is not a number. Accepts a decimal point or comma, and thousands separators. */
double table_number(struct table *table, const char *cell);
/* Whether table_number met a cell such as "1,234" in a file where nothing tells what its comma means. */
bool table_is_ambiguous(const struct table *table);
