#include "base/demangle.h"

#include <string.h>
#ifndef WITHOUT_LIBIBERTY
/* Or libiberty declares basename again, and differently. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#endif

#define NAME_BYTES 2048

static size_t length_without_suffixes(const char *symbol)
{
	/* Go, and Rust's older mangling, have dots in the name itself. */
	static const char *const suffixes[] = { "cold",       "isra", "constprop", "part",       "lto_priv",
		                                    "localalias", "llvm", "__uniq",    "specialized" };
	size_t length = strcspn(symbol, "@");

	for (const char *dot = memchr(symbol, '.', length); dot; dot = memchr(dot + 1, '.', symbol + length - dot - 1)) {
		size_t word = strcspn(dot + 1, ".@");

		for (size_t i = 0; i < COUNT_OF(suffixes); i++)
			if (dot > symbol && strlen(suffixes[i]) == word && memcmp(dot + 1, suffixes[i], word) == 0)
				return dot - symbol;
	}
	return length;
}

#ifdef WITHOUT_LIBIBERTY
static void add_demangled(struct text *text, const char *bare)
{
	text_add_plain(text, bare);
}
#else
static void collect(const char *bytes, size_t count, void *text)
{
	text_add_bytes(text, bytes, count);
}

static void add_demangled(struct text *text, const char *bare)
{
	char name[NAME_BYTES];
	struct text demangled = TEXT_ON(name);

	/* Rust goes first, since its older names are valid C++ too. */
	if (!rust_demangle_callback(bare, DMGL_NO_OPTS, collect, &demangled)) {
		demangled = TEXT_ON(name);
		if (!cplus_demangle_v3_callback(bare, DMGL_NO_OPTS, collect, &demangled)) {
			text_add_plain(text, bare);
			return;
		}
	}
	text_add_plain(text, name);
}
#endif

void demangle_add(struct text *text, const char *symbol)
{
	char bare[NAME_BYTES];
	struct text stripped = TEXT_ON(bare);

	text_add_bytes(&stripped, symbol, length_without_suffixes(symbol));
	add_demangled(text, bare);
}
