/* libdw's own search needs .debug_aranges, which Clang leaves out, and walks a whole unit for each address. So this
 * keeps an index of the units, and of the functions in each unit that has been asked about. */
#include "cli/profile/scopes.h"

#include <dwarf.h>
#include <string.h>

#include "cli/profile/allocation.h"
#include "cli/profile/extents.h"

#define NESTING_MAX 256

struct unit {
	Dwarf_Die lines;   /* The DIE that has the line table. */
	Dwarf_Die entries; /* The same DIE, or its split unit in a .dwo file. */
	bool is_indexed;
	struct extents extents;
	Dwarf_Die *functions;
	size_t function_count;
};

struct scopes {
	struct extents extents;
	struct unit *units;
	size_t unit_count;
};

static bool add_ranges(struct extents *extents, Dwarf_Die *entry, size_t index)
{
	size_t before = extents->count;
	Dwarf_Addr base, start, end;

	/* A linker moves the code that it discards to address 0 or 1. */
	for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;)
		if (start > 1 && start < end)
			*MEMORY_APPEND(extents->at, extents->count) = (struct extent){ .start = start, .end = end, .index = index };
	return extents->count > before;
}

struct scopes *scopes_create(Dwarf *dwarf)
{
	struct scopes *scopes = memory_alloc(1, sizeof(*scopes));
	Dwarf_Die top, split;
	uint8_t type;

	for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, &type, &top, &split) == 0;)
		if (top.addr && add_ranges(&scopes->extents, &top, scopes->unit_count))
			*MEMORY_APPEND(scopes->units, scopes->unit_count) =
				(struct unit){ .lines = top, .entries = type == DW_UT_skeleton && split.addr ? split : top };
	extents_sort(&scopes->extents);
	return scopes;
}

void scopes_destroy(struct scopes *scopes)
{
	if (!scopes)
		return;
	for (size_t i = 0; i < scopes->unit_count; i++) {
		free(scopes->units[i].extents.at);
		free(scopes->units[i].functions);
	}
	free(scopes->units);
	free(scopes->extents.at);
	free(scopes);
}

/* Functions also lie within namespaces, classes and other functions. */
static void index_functions(struct unit *unit, Dwarf_Die *parent, int depth)
{
	Dwarf_Die entry;

	if (depth > NESTING_MAX || dwarf_child(parent, &entry) != 0)
		return;
	do {
		if (dwarf_tag(&entry) == DW_TAG_subprogram && add_ranges(&unit->extents, &entry, unit->function_count))
			*MEMORY_APPEND(unit->functions, unit->function_count) = entry;
		index_functions(unit, &entry, depth + 1);
	} while (dwarf_siblingof(&entry, &entry) == 0);
}

static const char *string_of(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

/* A mangled name holds the namespace and the class. Any other linkage name is an internal alias. */
static const char *symbol_of(Dwarf_Die *entry)
{
	const char *linkage = string_of(entry, DW_AT_linkage_name);

	if (!linkage)
		linkage = string_of(entry, DW_AT_MIPS_linkage_name);
	if (linkage && (strncmp(linkage, "_Z", 2) == 0 || strncmp(linkage, "_R", 2) == 0))
		return linkage;
	return string_of(entry, DW_AT_name);
}

static void place_call(struct scope *caller, struct unit *unit, Dwarf_Die *call)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word file, line;

	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) != 0 ||
	    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) != 0 ||
	    dwarf_getsrcfiles(&unit->lines, &files, NULL) != 0)
		return;
	caller->file = dwarf_filesrc(files, file, NULL, NULL);
	caller->line = (int)line;
}

/* Finds the inlined call that holds the address directly below `parent`, looking through lexical blocks. */
static bool find_call(Dwarf_Die *parent, uint64_t address, int depth, Dwarf_Die *call)
{
	Dwarf_Die entry;

	if (depth > NESTING_MAX || dwarf_child(parent, &entry) != 0)
		return false;
	do {
		int tag = dwarf_tag(&entry);

		if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&entry, address) == 1) {
			*call = entry;
			return true;
		}
		if (tag == DW_TAG_lexical_block && find_call(&entry, address, depth + 1, call))
			return true;
	} while (dwarf_siblingof(&entry, &entry) == 0);
	return false;
}

size_t scopes_find(struct scopes *scopes, uint64_t address, struct scope found[SCOPES_MAX])
{
	const struct extent *extent = extents_find(&scopes->extents, address);

	if (!extent)
		return 0;

	struct unit *unit = &scopes->units[extent->index];
	const char *folder = string_of(&unit->lines, DW_AT_comp_dir);
	size_t count = 1;

	if (!unit->is_indexed) {
		index_functions(unit, &unit->entries, 0);
		extents_sort(&unit->extents);
		unit->is_indexed = true;
	}
	found[0] = (struct scope){ .folder = folder };
	extent = extents_find(&unit->extents, address);
	if (extent) {
		Dwarf_Die entry = unit->functions[extent->index];

		found[0].symbol = symbol_of(&entry);
		for (Dwarf_Die call; count < SCOPES_MAX && find_call(&entry, address, 0, &call); entry = call) {
			place_call(&found[count - 1], unit, &call);
			found[count++] = (struct scope){ .symbol = symbol_of(&call), .folder = folder };
		}
	}

	Dwarf_Line *line = dwarf_getsrc_die(&unit->lines, address);

	if (line && dwarf_lineno(line, &found[count - 1].line) == 0)
		found[count - 1].file = dwarf_linesrc(line, NULL, NULL);
	return count;
}
