/* The functions around an address, inlined or not, from a module's DWARF. */
#pragma once

#include <elfutils/libdw.h>

#define SCOPES_MAX 64

/* The DWARF owns the strings, of which any may be NULL. */
struct scope {
	const char *symbol;
	const char *file, *folder; /* The folder is the compiler's, where a relative file starts from. */
	int line;
};

struct scopes;

/* The caller owns the result, and keeps the DWARF. */
struct scopes *scopes_create(Dwarf *dwarf);
/* Accepts NULL. */
void scopes_destroy(struct scopes *scopes);
/* Outermost first. Returns their number, which is 0 for an address that it does not describe. */
size_t scopes_find(struct scopes *scopes, uint64_t address, struct scope found[SCOPES_MAX]);
