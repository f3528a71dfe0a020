#include "recording/import/table.h"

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
	bool is_utf16, failed;
	iconv_t decoder;
	char separator;
	bool has_point, has_comma; /* Whether each was seen as a definite decimal mark. */
	char grouping;
	bool is_ambiguous;
	struct table_row row;
	size_t start, length, undecoded_bytes;
	size_t at, end; /* The unsplit part of the chunk, or of one line in it. */
	bool reads_on;  /* Whether splitting continues into the next chunk. */
	char cell[RAW_CELL_BYTES_MAX];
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

static int next_byte(struct table *table)
{
	if (table->at == table->end) {
		if (!table->reads_on || !read_chunk(table))
			return EOF;
		table->at = 0;
		table->end = table->length;
	}
	return (unsigned char)table->chunk[table->at++];
}

static void keep_cell(struct table_row *row, const char *cell, size_t length)
{
	if (row->count == TABLE_COLUMNS_MAX)
		return;
	for (size_t blank; (blank = blank_bytes(cell, length)) > 0; length -= blank)
		cell += blank;

	char *kept = row->cells[row->count++];
	size_t end = 0;

	for (size_t at = 0, blank; at < length; at += MAX(blank, 1))
		if ((blank = blank_bytes(cell + at, length - at)) == 0)
			end = MIN(at + 1, TABLE_CELL_BYTES - 1);
	memcpy(kept, cell, end);
	kept[end] = '\0';
	if (end > 0)
		row->filled = row->count;
}

/* Adds one cell to the row, and returns the byte that ended it, or EOF. A cell that begins with a quote ends only after
 * a closing quote. Two quotes within it stand for one, and a stray one is kept, so that it spoils a number. */
static int read_cell(struct table *table)
{
	bool is_quoted = false, may_end = true;
	size_t length = 0, last_quote = 0;
	int byte;

	while ((byte = next_byte(table)) != EOF) {
		bool is_blank = byte == ' ' || byte == '\t';

		if (may_end && (byte == table->separator || byte == '\r' || byte == '\n'))
			break;
		if (length == sizeof(table->cell)) {
			fail(table, "has a cell of over 1 MiB, the limit", "a quote may be left open");
			return EOF;
		}
		if (byte == '"' && length == 0 && !is_quoted) {
			is_quoted = true;
			may_end = false;
		} else if (byte == '"' && is_quoted && may_end && length == last_quote + 1) {
			may_end = false;
		} else if (!is_blank || length > 0) {
			may_end = !is_quoted || byte == '"' || (may_end && is_blank);
			last_quote = byte == '"' ? length : last_quote;
			table->cell[length++] = (char)byte;
		}
	}
	if (is_quoted && may_end)
		length = last_quote;
	/* A truncated last row may end inside quotes. A newline inside them means a quote was left open. */
	if (byte == EOF && !table->failed && length > 1 && memchr(table->cell, '\n', length - 1))
		fail(table, "cannot be read to its end", "a quote is left open");
	keep_cell(&table->row, table->cell, length);
	return byte;
}

static void read_row(struct table *table)
{
	int ending;

	table->row.count = table->row.filled = 0;
	while ((ending = read_cell(table)) == table->separator)
		;
	table->row.is_unended = ending == EOF;
}

/* Splits a single line, so that a stray quote in a title cannot affect the lines below. */
static void split_line(struct table *table, size_t from, size_t length)
{
	table->at = from;
	table->end = from + length;
	read_row(table);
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
	table->at = table->start;
	table->end = table->length;
	table->reads_on = true;
	do {
		read_row(table);
		if (table->failed || (table->row.filled > 0 && !take(&table->row, context)))
			return false;
	} while (!table->row.is_unended);
	return true;
}

bool table_has_commas_between_cells(const struct table *table)
{
	return table->separator == ',';
}

double table_number(struct table *table, const char *cell)
{
	double number = numeral_parse(cell, table->grouping);

	/* Spreadsheets separate cells with semicolons only where the comma is the decimal mark. */
	if (!table->has_point && !table->has_comma && table->separator != ';' && !isnan(number) && strchr(cell, ',') &&
	    !numeral_decimal_mark(cell))
		table->is_ambiguous = true;
	return number;
}

bool table_is_ambiguous(const struct table *table)
{
	return table->is_ambiguous;
}
