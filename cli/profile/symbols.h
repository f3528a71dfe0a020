/* Functions, files and lines for the addresses of a recording, from the files on this machine. A module's files are
 * read when it is first asked about, and nothing is fetched. All that is returned lives as long as the symbols, and
 * all names are plain. Memory that runs out ends the command. */
#pragma once

#include <libelf.h>

#include "base/text.h"
#include "recording/samples.h"

enum module_state {
	MODULE_GOOD,     /* It has lines and inlined functions. */
	MODULE_NO_LINES, /* It has a table of symbols. */
	MODULE_STRIPPED, /* Only the functions that it exports have names. */
	MODULE_MISSING,
	MODULE_CHANGED,
	MODULE_NO_FILE, /* Generated code, or the kernel's. */
};

struct module_file {
	enum module_state state;
	const char *name;    /* "libc.so.6" */
	const char *path;    /* Of the file that was read, or else as recorded. Untrusted. */
	Elf *elf;            /* NULL unless it is the code that ran. */
	int64_t modified_ns; /* When it was built, as far as its file tells. */
};

/* Counted from 1. Overloads, a compiler's parts and copies, and inlined copies are all one function. */
struct function {
	const char *name; /* Without a symbol, "module+0x1234" of its start. */
	const char *module_name;
	uint32_t module, number;
};

struct code_frame {
	uint32_t function;
	/* Where it has got to: for all but the innermost, the inlined call. NULL and 0 if not known. */
	const char *file; /* As the compiler gave it, made absolute where it can be. Untrusted. */
	int line;
	bool is_inlined;
};

/* What lies at one address. */
struct location {
	uint64_t address;
	/* The unbroken piece of the real function around it, by its symbol or its call frame information. Equal if unknown.
	 */
	uint64_t start, end;
	size_t count;               /* At least 1. */
	struct code_frame frames[]; /* Innermost first. Only the last is not inlined. */
};

struct symbols;

/* `samples` and `debug_dir`, which may be NULL, must outlive the result. */
struct symbols *symbols_create(const struct samples *samples, const char *debug_dir);
/* Accepts NULL. */
void symbols_destroy(struct symbols *symbols);

/* These accept module 0, and any address as in the module's ELF file, sampled or not. */
const struct module_file *symbols_module(struct symbols *symbols, uint32_t module);
const struct location *symbols_locate(struct symbols *symbols, uint32_t module, uint64_t address);

/* Of those that have been met so far. */
uint32_t symbols_last_function(const struct symbols *symbols);
const struct function *symbols_function(const struct symbols *symbols, uint32_t function);

/* For a module that is missing or changed, adds a sentence and returns true. */
bool symbols_add_warning(struct text *text, struct symbols *symbols, uint32_t module);
