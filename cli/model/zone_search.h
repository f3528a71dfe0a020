/* Finds zones by a name that a user typed. */
#pragma once

#include "cli/model/zone_rows.h"

/* A closer match has a greater value. */
enum zone_match {
	MATCH_NONE,
	MATCH_LOOSE, /* Equal apart from spaces, hyphens and underscores, or matched by a pattern with stars. */
	MATCH_NAME,  /* Equal apart from case. */
};

enum zone_match zone_search_match(const char *typed, const char *name);
/* Returns true if no earlier row has the same name. */
bool zone_search_is_first(const struct zone_rows *rows, size_t at);
/* Adds text such as `; did you mean "shadows"?`, or nothing if no name is close. */
void zone_search_suggest(struct text *text, const char *typed, const struct zone_rows *trees, size_t tree_count);
