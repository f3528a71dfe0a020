/* Functions, files and lines for the addresses of a recording, from the files on this machine. A module's files are
 * read when it is first asked about, and nothing is fetched. All that is returned lives as long as the symbols, and
 * all names are plain. Memory that runs out ends the command. */
#pragma once

#include <libelf.h>

#include "base/text.h"
#include "recording/samples.h"

enum module_state {
	MODULE_GOOD,     /* The module has DWARF, with lines and inlined functions. */
	MODULE_NO_LINES, /* The module has only a symbol table. */
	MODULE_STRIPPED, /* Only the functions that it exports have names. */
	MODULE_MISSING,
	MODULE_CHANGED,
	MODULE_NO_FILE, /* Generated code, or the kernel's. */
};

struct module_file {
	enum module_state state;
	const char *name;    /* "libc.so.6" */
	const char *path;    /* The file that was read, or else the recorded path. Untrusted. */
	Elf *elf;            /* NULL unless the exact build that ran was found. */
	int64_t modified_ns; /* The file's modification time, taken as the time of the build. */
};

/* Functions are numbered from 1. Overloads, compiler clones, split parts and inlined copies share a number. */
struct function {
	const char *name; /* "module+0x1234" if the function has no symbol. */
	const char *module_name;
	uint32_t module, number;
};

struct code_frame {
	uint32_t function;
	/* The current line, which in an outer frame is that of the inlined call. NULL and 0 if unknown. */
	const char *file; /* As the compiler gave it, made absolute where it can be. Untrusted. */
	int line;
	bool is_inlined;
};

/* What lies at one address. */
struct location {
	uint64_t address;
	/* The contiguous code of the outermost function, from its symbol or .eh_frame. Equal if unknown. */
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

/* Returns the highest function number given out so far. */
uint32_t symbols_last_function(const struct symbols *symbols);
const struct function *symbols_function(const struct symbols *symbols, uint32_t function);

/* For a module that is missing or changed, adds a sentence and returns true. */
bool symbols_add_warning(struct text *text, struct symbols *symbols, uint32_t module);
