/* Text is judged by the C library, so that a fault in base/text.c cannot hide itself. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#include "tests/fuzz/fuzz.h"

void fail(const char *what, const char *where)
{
	dprintf(STDERR_FILENO, "FAILED: not true: %s, in %s\n", what, where);
	abort();
}

static bool is_harmless(wchar_t character)
{
	bool reverses = (character >= 0x202A && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);

	return character >= 0x20 && (character < 0x7F || character >= 0xA0) && character <= 0x10FFFF && !reverses;
}

void check_lines(const char *text, size_t size)
{
	for (size_t at = 0, length; at < size; at += length) {
		wchar_t character = (unsigned char)text[at];

		length = character < 0x80 ? 1 : mbrtowc(&character, text + at, size - at, &(mbstate_t){ 0 });
		if (length > size || (character != '\n' && !is_harmless(character))) {
			size_t shown = at < 100 ? at : 100;

			dprintf(STDERR_FILENO, "byte %02x follows: %.*s\n", (unsigned char)text[at], (int)shown, text + at - shown);
			fail("the text is plain", __FILE__);
		}
	}
}

void check_plain(const char *text)
{
	CHECK(!strchr(text, '\n'));
	check_lines(text, strlen(text));
}
