/* An image's function symbols, from its symbol table, its debug file or its dynamic symbols, in that order of
 * preference. Each function takes twelve bytes of memory; the names stay on disk. */
#pragma once

#include "base/text.h"
#include "os/unwind/image.h"

struct elf_symbols;

/* Returns NULL if the image has no function symbols. The image must outlive the result. */
struct elf_symbols *elf_symbols_load(const struct image *image);
/* Accepts NULL. */
void elf_symbols_free(struct elf_symbols *symbols);

/* Returns the start of the function that contains the address, or `guess` if no symbol covers it. Accepts NULL. */
uintptr_t elf_symbols_start(const struct elf_symbols *symbols, uintptr_t address, uintptr_t guess);
/* Appends the name of the function that begins at `start`. Returns false if it has no name. Accepts NULL. */
bool elf_symbols_name(const struct elf_symbols *symbols, uintptr_t start, struct text *name);
