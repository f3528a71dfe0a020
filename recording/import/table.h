/* The rows of a CSV file, in any of the forms that a spreadsheet may have given it. Not for the layer. */
#pragma once

#include "base/text.h"

#define TABLE_FILE_BYTES_MAX (INT64_C(4) << 30)
#define TABLE_COLUMNS_MAX 256
/* A longer cell is cut. */
#define TABLE_CELL_BYTES 128

struct table_row {
	size_t count;    /* Of cells. Those past TABLE_COLUMNS_MAX are dropped. */
	size_t filled;   /* The same without the empty cells at its end. */
	bool is_unended; /* The file ends within it. */
	char cells[TABLE_COLUMNS_MAX][TABLE_CELL_BYTES];
};

/* Returns "" if the row is shorter. */
static inline const char *table_cell(const struct table_row *row, size_t at)
{
	return at < row->count ? row->cells[at] : "";
}

struct table;

/* On failure, now (NULL) or later, `problem` gets words that continue a sentence begun by the file's name. It must
 * outlive the table. */
struct table *table_open(const char *path, struct text *problem);
/* Accepts NULL. */
void table_close(struct table *table);

enum table_verdict {
	TABLE_SKIP,
	TABLE_HEADER,    /* The data begin after this row. */
	TABLE_FIRST_ROW, /* They begin with it. */
};

/* Offers the first lines to `judge`, each split by one separator after another, until it finds where the data begin.
 * False if it never does. */
bool table_find_start(struct table *table, enum table_verdict (*judge)(const struct table_row *row, void *context),
                      void *context);
/* Passes each row of the data that is not blank to `take`, until that returns false. False if it did, or on failure. */
bool table_read(struct table *table, bool (*take)(const struct table_row *row, void *context), void *context);

bool table_has_commas_between_cells(const struct table *table);
/* NAN if the cell is no number. Takes a decimal point or comma, and digits in groups. */
double table_number(struct table *table, const char *cell);
/* Whether table_number met a cell such as "1,234" in a file where nothing tells what its comma means. */
bool table_is_ambiguous(const struct table *table);
