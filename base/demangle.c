#include "base/demangle.h"

#include <setjmp.h>
#include <string.h>
#ifndef WITHOUT_LIBIBERTY
/* Without this, libiberty declares a basename that conflicts with the C library's. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#endif

#define NAME_BYTES 2048

static size_t length_without_suffixes(const char *symbol)
{
	/* Only known suffixes are removed, since Go names and older Rust names contain dots themselves. */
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
/* Rust's demangler looks up character classes in this table. The demanglers may be linked into a program of any
 * licence, but libiberty's own table may not. Defining the table here keeps the linker from taking libiberty's. */
enum {
	IS_DIGIT = 0x04,
	IS_LOWER = 0x08,
	IS_UPPER = 0x80
};
/* NOLINTNEXTLINE(bugprone-reserved-identifier): the name is libiberty's. */
const unsigned short _sch_istable[256] = { ['0' ... '9'] = IS_DIGIT,
	                                       ['a' ... 'z'] = IS_LOWER,
	                                       ['A' ... 'Z'] = IS_UPPER };

struct collection {
	struct text text;
	jmp_buf when_full;
};

/* Stops the demangler once the buffer is full. Through back-references, a short symbol can expand to terabytes. */
static void collect(const char *bytes, size_t count, void *context)
{
	struct collection *collection = context;

	text_add_bytes(&collection->text, bytes, count);
	if (collection->text.cut)
		longjmp(collection->when_full, 1);
}

static bool try_demangler(int (*demangler)(const char *, int, demangle_callbackref, void *), const char *bare,
                          char name[NAME_BYTES])
{
	struct collection collection = { .text = text_on(name, NAME_BYTES) };

	if (setjmp(collection.when_full))
		return true;
	return demangler(bare, DMGL_NO_OPTS, collect, &collection);
}

static void add_demangled(struct text *text, const char *bare)
{
	char name[NAME_BYTES];
	/* Rust goes first, since its older names are valid C++ too. */
	bool is_understood =
		try_demangler(rust_demangle_callback, bare, name) || try_demangler(cplus_demangle_v3_callback, bare, name);

	text_add_plain(text, is_understood ? name : bare);
}
#endif

void demangle_add(struct text *text, const char *symbol)
{
	char bare[NAME_BYTES];
	struct text stripped = TEXT_ON(bare);

	text_add_bytes(&stripped, symbol, length_without_suffixes(symbol));
	add_demangled(text, bare);
}
