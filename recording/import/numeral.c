#include "recording/import/numeral.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define EXACT_DIGITS_MAX 18

char numeral_decimal_mark(const char *numeral)
{
	const char *first = strpbrk(numeral, ".,");

	if (!first || numeral[strspn(numeral, DIGITS ".,+-eE")])
		return 0;

	const char *second = strpbrk(first + 1, ".,");

	if (second)
		return *first == '.' ? ',' : '.';
	numeral += *numeral == '-' || *numeral == '+';

	bool could_group = first > numeral && first - numeral <= 3 && *numeral != '0' && strspn(first + 1, DIGITS) == 3 &&
	                   first[4] == '\0';

	return could_group ? 0 : *first;
}

/* Returns the length of the space or apostrophe that separates thousands at `at`, or 0 if there is none. */
static size_t spacer_bytes(const char *at)
{
	static const char *const spacers[] = { " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x99" };

	for (size_t i = 0; i < COUNT_OF(spacers); i++)
		if (text_starts_with(at, spacers[i]))
			return strlen(spacers[i]);
	return 0;
}

static double parse_any(const char *numeral, char grouping)
{
	char mark = numeral_decimal_mark(numeral), buffer[64];
	struct text plain = TEXT_ON(buffer);
	double number;

	if (mark)
		grouping = mark == '.' ? ',' : '.';
	for (const char *at = numeral; *at;) {
		size_t skipped = *at == grouping ? 1 : spacer_bytes(at);

		if (skipped == 0)
			text_add_bytes(&plain, *at == ',' ? "." : at, 1);
		else if (at > numeral && at[skipped] && strspn(at + skipped, DIGITS) != 3)
			return NAN;
		at += MAX(skipped, 1);
	}
	return !plain.cut && text_parse_number(buffer, &number) ? number : NAN;
}

/* Plain decimals take a fast path: a log has tens of millions, and strtod would take most of the time. */
double numeral_parse(const char *numeral, char grouping)
{
	const char *at = numeral, *mark = NULL;
	uint64_t digits = 0, scale = 1;

	for (; at - numeral < EXACT_DIGITS_MAX; at++) {
		if (*at >= '0' && *at <= '9') {
			digits = 10 * digits + (uint64_t)(*at - '0');
			scale *= mark ? 10 : 1;
		} else if (!mark && at > numeral && (*at == '.' || *at == ',') && *at != grouping) {
			mark = at;
		} else {
			break;
		}
	}
	if (*at)
		return parse_any(numeral, grouping);
	return at > numeral ? (double)digits / (double)scale : NAN;
}
