/* Numbers as spreadsheets write them, in any locale. Pure. */
#pragma once

/* The character that is surely the numeral's decimal mark, or that its grouping leaves for one: '.', ',' or 0. */
char numeral_decimal_mark(const char *numeral);
/* NAN if it is no number. `grouping` is the mark, if any, that makes a thousand of "1,000" or "1.000". */
double numeral_parse(const char *numeral, char grouping);
