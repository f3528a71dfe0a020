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

/* Adds the name of the function round an address, and gives its start. `*start` comes in as the best guess so far,
 * which a symbol of no size must match. Accepts NULL. */
bool symbols_find(const struct symbols *symbols, uintptr_t address, uintptr_t *start, struct text *name);
