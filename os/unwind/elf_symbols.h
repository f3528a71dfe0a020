/* An image's functions, from its symbol table, else its debug file's, else its dynamic symbols. Twelve bytes are kept
 * for each; names stay on disk. */
#pragma once

#include "base/text.h"
#include "os/unwind/image.h"

struct symbols;

/* NULL if there are none. The image must outlive them. */
struct symbols *symbols_load(const struct image *image);
/* Accepts NULL. */
void symbols_free(struct symbols *symbols);

/* The start of the function round an address. `guess` is the answer if no symbol covers it. Accepts NULL. */
uintptr_t symbols_start(const struct symbols *symbols, uintptr_t address, uintptr_t guess);
/* Adds the name of the function that starts there, if it has one. Accepts NULL. */
bool symbols_name(const struct symbols *symbols, uintptr_t start, struct text *name);
