/* Turns a function that adds to a text into an expression that gives a string, so that a sentence can be one format.
 * Each string is valid only until the end of the statement that made it. */
#pragma once

#include "base/text.h"

#define PARAGRAPH_BYTES 4096

struct phrase {
	char text[PARAGRAPH_BYTES];
};

/* The string that add(text, ...) writes. No argument may contain another PHRASE. */
#define PHRASE(add, ...) \
	({ \
		struct phrase phrase_ = { 0 }; \
		struct text text_ = TEXT_ON(phrase_.text); \
\
		add(&text_, __VA_ARGS__); \
		phrase_; \
	}).text

#define COUNT(count) PHRASE(text_add_count, count)
#define COUNTED(count, noun) PHRASE(text_add_counted, count, noun)
#define DURATION(ns) PHRASE(text_add_duration, ns)
#define FINE_MS(ms) PHRASE(words_add_fine_ms, ms)
#define PLAIN(string) PHRASE(text_add_plain, string)
#define SHARE(share) PHRASE(words_add_share, share)
#define SPAN(ns) PHRASE(words_add_span, ns)

/* The string that printf would print. The arguments may contain a PHRASE. */
#define FORMATTED(...) phrase_format(__VA_ARGS__).text

static inline PRINTF_LIKE(1) struct phrase phrase_format(const char *format, ...)
{
	struct phrase phrase = { 0 };
	struct text text = TEXT_ON(phrase.text);

	TEXT_FORMAT_ARGUMENTS(&text, format);
	return phrase;
}

/* An empty text with a buffer of its own, which lasts until the end of the enclosing block. */
#define EMPTY_TEXT(bytes) text_on((char[bytes]){ 0 }, bytes)
