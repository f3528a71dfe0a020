#include "recording/import/table.h"

#include <csv.h>
#include <errno.h>
#include <iconv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "recording/import/numeral.h"
#include "recording/read/reader.h"

/* The start of the data must lie in the first chunk. */
#define CHUNK_BYTES ((size_t)128 * 1024)
#define RAW_CELL_BYTES_MAX ((size_t)1024 * 1024)

struct table {
	FILE *file;
	struct text *problem;
	bool is_utf16, failed, stopped;
	iconv_t decoder;
	char separator;
	bool has_point, has_comma; /* As decimal marks, beyond doubt. */
	char grouping;
	bool is_ambiguous;
	bool (*take)(const struct table_row *row, void *context);
	void *context;
	struct table_row row;
	size_t start, length, undecoded_bytes;
	char chunk[CHUNK_BYTES + 1];
	char undecoded[CHUNK_BYTES / 2];
};

static bool fail(struct table *table, const char *words, const char *reason)
{
	text_format(table->problem, " %s: %s", words, reason);
	table->failed = true;
	return false;
}

static size_t read_utf16(struct table *table)
{
	char *in = table->undecoded, *out = table->chunk;
	size_t left = table->undecoded_bytes, room = CHUNK_BYTES;

	left += fread(in + left, 1, sizeof(table->undecoded) - left, table->file);
	if (iconv(table->decoder, &in, &left, &out, &room) == (size_t)-1 && errno == EILSEQ)
		fail(table, "cannot be read", "it begins as UTF-16, but does not go on so");
	memmove(table->undecoded, in, left);
	table->undecoded_bytes = left;
	return CHUNK_BYTES - room;
}

static bool read_chunk(struct table *table)
{
	table->start = 0;
	table->length = table->is_utf16 ? read_utf16(table) : fread(table->chunk, 1, CHUNK_BYTES, table->file);
	table->chunk[table->length] = '\0';
	if (ferror(table->file))
		fail(table, "cannot be read", strerror(errno));
	return table->length > 0 && !table->failed;
}

static bool read_first_chunk(struct table *table)
{
	struct stat status;

	if (fstat(fileno(table->file), &status) == 0 && status.st_size > TABLE_FILE_BYTES_MAX)
		return fail(table, "is too large", "the limit for a frame log is 4 GiB");
	read_chunk(table);
	if (strncmp(table->chunk, "\xFF\xFE", 2) == 0 || strncmp(table->chunk, "\xFE\xFF", 2) == 0) {
		table->decoder = iconv_open("UTF-8", "UTF-16");
		table->is_utf16 = (intptr_t)table->decoder != -1;
		if (!table->is_utf16 || fseeko(table->file, 0, SEEK_SET) != 0)
			return fail(table, "cannot be read as UTF-16", strerror(errno));
		read_chunk(table);
	}
	while (strncmp(table->chunk + table->start, "\xEF\xBB\xBF", 3) == 0)
		table->start += 3;
	return !table->failed;
}

struct table *table_open(const char *path, struct text *problem)
{
	struct table *table = calloc(1, sizeof(*table));

	if (!table) {
		text_add(problem, " cannot be read: out of memory");
		return NULL;
	}
	table->problem = problem;
	table->file = reader_open_regular(path);
	if (!table->file)
		fail(table, "cannot be read", errno == EINVAL ? "it is not a regular file" : strerror(errno));
	else if (read_first_chunk(table))
		return table;
	table_close(table);
	return NULL;
}

void table_close(struct table *table)
{
	if (!table)
		return;
	if (table->file)
		fclose(table->file);
	if (table->is_utf16)
		iconv_close(table->decoder);
	free(table);
}

static size_t blank_bytes(const char *at, size_t length)
{
	if (length >= 1 && (*at == ' ' || *at == '\t'))
		return 1;
	return length >= 2 && memcmp(at, "\xC2\xA0", 2) == 0 ? 2 : 0;
}

static void end_cell(void *bytes, size_t length, void *context)
{
	struct table_row *row = &((struct table *)context)->row;
	const char *cell = bytes;

	if (row->count == TABLE_COLUMNS_MAX)
		return;
	/* libcsv trims only plain spaces, and only outside quotes. */
	for (size_t blank; (blank = blank_bytes(cell, length)) > 0; length -= blank)
		cell += blank;
	while (length > 0 && (cell[length - 1] == ' ' || (length > 1 && blank_bytes(cell + length - 2, 2) == 2)))
		length -= cell[length - 1] == ' ' ? 1 : 2;

	char *kept = row->cells[row->count++];
	size_t at = 0;

	for (; at < length && at + 1 < TABLE_CELL_BYTES; at++)
		kept[at] = cell[at];
	kept[at] = '\0';
	if (length > 0)
		row->filled = row->count;
}

/* A torn row may end inside quotes, but holds no further rows there. */
static void end_last_cell(void *bytes, size_t length, void *context)
{
	if (length > 1 && memchr(bytes, '\n', length - 1))
		fail(context, "cannot be read to its end", "a quote is left open");
	end_cell(bytes, length, context);
}

static void end_row(int terminator, void *context)
{
	struct table *table = context;

	table->row.is_unended = terminator == -1;
	if (table->row.filled > 0 && !table->stopped && !table->failed)
		table->stopped = !table->take(&table->row, table->context);
	table->row.count = table->row.filled = 0;
}

static int is_space(unsigned char byte)
{
	return byte == ' ';
}

static void begin_parsing(struct table *table, struct csv_parser *parser)
{
	csv_init(parser, 0);
	csv_set_delim(parser, (unsigned char)table->separator);
	if (table->separator == '\t')
		csv_set_space_func(parser, is_space);
	table->row.count = table->row.filled = 0;
}

/* Line by line, so that a stray quote in a title spoils nothing below it. */
static void split_line(struct table *table, size_t from, size_t length)
{
	struct csv_parser parser;

	begin_parsing(table, &parser);
	csv_parse(&parser, table->chunk + from, length, end_cell, NULL, table);
	csv_fini(&parser, end_cell, NULL, table);
	csv_free(&parser);
}

static size_t line_length(const struct table *table, size_t from)
{
	return strcspn(table->chunk + from, "\r\n");
}

static void learn_decimal_mark(struct table *table)
{
	for (size_t at = table->start; at < table->length; at += line_length(table, at) + 1) {
		/* A line that is cut short may seem to have any number of decimals. */
		if (at + line_length(table, at) == table->length && at > table->start)
			break;
		split_line(table, at, line_length(table, at));
		for (size_t i = 0; i < table->row.filled; i++) {
			char mark = numeral_decimal_mark(table->row.cells[i]);

			table->has_point |= mark == '.';
			table->has_comma |= mark == ',';
		}
	}
	if (table->has_point != table->has_comma)
		table->grouping = table->has_point ? ',' : '.';
}

bool table_find_start(struct table *table, enum table_verdict (*judge)(const struct table_row *row, void *context),
                      void *context)
{
	for (size_t at = table->start; at < table->length; at += line_length(table, at) + 1) {
		size_t length = line_length(table, at);

		for (const char *separator = ",;\t|"; *separator; separator++) {
			table->separator = *separator;
			split_line(table, at, length);

			enum table_verdict verdict = table->row.count > 1 ? judge(&table->row, context) : TABLE_SKIP;

			if (verdict != TABLE_SKIP) {
				table->start = verdict == TABLE_HEADER ? at + length : at;
				learn_decimal_mark(table);
				return true;
			}
		}
	}
	return false;
}

bool table_read(struct table *table, bool (*take)(const struct table_row *row, void *context), void *context)
{
	struct csv_parser parser;

	table->take = take;
	table->context = context;
	begin_parsing(table, &parser);
	csv_set_blk_size(&parser, CHUNK_BYTES);
	do {
		size_t length = table->length - table->start;

		if (csv_parse(&parser, table->chunk + table->start, length, end_cell, end_row, table) != length)
			fail(table, "cannot be read", csv_strerror(csv_error(&parser)));
		else if (csv_get_buffer_size(&parser) > RAW_CELL_BYTES_MAX)
			fail(table, "has a cell of over 1 MiB, the limit", "a quote may be left open");
	} while (!table->failed && !table->stopped && read_chunk(table));
	if (!table->failed)
		csv_fini(&parser, end_last_cell, end_row, table);
	csv_free(&parser);
	return !table->failed && !table->stopped;
}

bool table_has_commas_between_cells(const struct table *table)
{
	return table->separator == ',';
}

double table_number(struct table *table, const char *cell)
{
	double number = numeral_parse(cell, table->grouping);

	/* Semicolons part the cells just where the comma is the decimal mark. */
	if (!table->has_point && !table->has_comma && table->separator != ';' && !isnan(number) && strchr(cell, ',') &&
	    !numeral_decimal_mark(cell))
		table->is_ambiguous = true;
	return number;
}

bool table_is_ambiguous(const struct table *table)
{
	return table->is_ambiguous;
}
