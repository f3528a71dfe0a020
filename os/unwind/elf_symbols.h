/* An image's functions, from its symbol table, else its debug file's, else its dynamic symbols. Twelve bytes are kept
 * for each; names stay on disk. */
#pragma once

#include "base/text.h"
#include "os/unwind/image.h"

struct elf_symbols;

/* NULL if there are none. The image must outlive them. */
struct elf_symbols *elf_symbols_load(const struct image *image);
/* Accepts NULL. */
void elf_symbols_free(struct elf_symbols *symbols);

/* The start of the function round an address. `guess` is the answer if no symbol covers it. Accepts NULL. */
uintptr_t elf_symbols_start(const struct elf_symbols *symbols, uintptr_t address, uintptr_t guess);
/* Adds the name of the function that starts there, if it has one. Accepts NULL. */
bool elf_symbols_name(const struct elf_symbols *symbols, uintptr_t start, struct text *name);
