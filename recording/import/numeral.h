/* Parses numbers as spreadsheets write them, in any locale. */
#pragma once

/* Returns the numeral's decimal mark, '.' or ',', or 0 if the numeral does not show which it uses. */
char numeral_decimal_mark(const char *numeral);
/* Returns NAN if the text is not a number. `grouping` is the file's thousands separator, or 0 if unknown. */
double numeral_parse(const char *numeral, char grouping);
