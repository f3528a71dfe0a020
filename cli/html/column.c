#include "cli/html/column.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"

/* Doubled steps between such values are still exact in JavaScript. */
#define VALUE_MAX 1e15
#define VALUE_DIGITS_MAX 11

/* The base64url alphabet. With a slash in it, a column could be taken for a path and redacted. */
static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

void column_add(struct column *column, double value)
{
	column->failed |= !ARRAY_RESERVE(column->text, column->capacity, column->length + VALUE_DIGITS_MAX);
	if (column->failed)
		return;

	int64_t whole = isnan(value) ? 0 : llround(fmax(fmin(value, VALUE_MAX), -VALUE_MAX));
	int64_t step = whole - column->last;
	uint64_t folded = step < 0 ? -2 * step - 1 : 2 * step;

	for (; folded >= 32; folded /= 32)
		column->text[column->length++] = digits[32 + folded % 32];
	column->text[column->length++] = digits[folded];
	column->last = whole;
	if (step != 0)
		column->changed_length = column->length;
}

json_t *column_finish(struct column *column)
{
	json_t *string =
		column->failed ? NULL : json_stringn_nocheck(column->text ? column->text : "", column->changed_length);

	free(column->text);
	*column = (struct column){ 0 };
	return string;
}
