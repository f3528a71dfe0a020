/* The functions around an address, inlined or not, from a module's DWARF. */
#pragma once

#include <elfutils/libdw.h>

#define SCOPES_MAX 64

/* The DWARF owns the strings, of which any may be NULL. */
struct scope {
	const char *symbol;
	const char *file, *folder; /* `folder` is the compilation directory, for a relative `file`. */
	int line;
};

struct scopes;

/* The DWARF must outlive the result. */
struct scopes *scopes_create(Dwarf *dwarf);
/* Accepts NULL. */
void scopes_destroy(struct scopes *scopes);
/* Fills in the scopes, outermost first. Returns their count, which is 0 if the DWARF does not cover the address. */
size_t scopes_find(struct scopes *scopes, uint64_t address, struct scope found[SCOPES_MAX]);
