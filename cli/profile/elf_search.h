/* Finds the files on this machine that belong to a recorded module. libdwfl could, but it may also ask a server. */
#pragma once

#include <elfutils/libdw.h>

#include "core/input/sample.h"

/* What lies under a folder that the user named. It is read at the first search. */
struct elf_search {
	const char *debug_dir; /* May be NULL. */
	bool has_read;
	struct listed_file *files;
	size_t count;
};

/* Any may be NULL. */
struct elf_files {
	Elf *code; /* The very build that ran. */
	Elf *debug, *shared_debug;
	Dwarf *dwarf, *shared_dwarf;
	char *code_path;
	int64_t modified_ns;
	bool saw_other_build; /* At the recorded path. */
};

void elf_search_open(struct elf_search *search, const struct code_module *module, struct elf_files *elf_files);
void elf_search_close(struct elf_files *elf_files);
void elf_search_finish(struct elf_search *search);
