/* Functions, their places and their stacks, as text. */
#pragma once

#include "cli/profile/profile.h"
#include "cli/text/text_page.h"

/* A long name's template arguments become "<*>", which still finds the function when it is typed. */
void report_stacks_add_name(struct text *text, const char *name);
/* Whether naming the module as well would add nothing, as for "libc.so.6+0x1234". */
bool report_stacks_names_module(const char *name, const char *module);
/* "mesh.c:42" or, with no line, the module. A site is as from sites_pack. */
void report_stacks_add_place(struct text *text, const json_t *site);
/* "load_mesh (mesh.c:42)" */
void report_stacks_add_site(struct text *text, const json_t *site);

/* A slow frame's stack, as one of its details: all of it, or the part that tells most. Prints nothing for a NULL
 * profile or a frame with no stack. */
void report_stacks_print(const struct page *page, const struct profile *profile, uint32_t stack_id, bool in_full);
/* What a developer should look at for a cause, and a space; nothing if the samples do not tell. */
void report_stacks_add_advice(struct text *text, const struct loaded_run *run, enum cause cause);
