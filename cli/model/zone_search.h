/* Finds zones by a name that a user typed. */
#pragma once

#include "cli/model/zone_rows.h"

/* The closer of two is the greater. */
enum zone_match {
	MATCH_NONE,
	MATCH_LOOSE, /* But for spaces, hyphens and underscores, or by a pattern with stars. */
	MATCH_NAME,  /* But for case. */
};

enum zone_match zone_search_match(const char *typed, const char *name);
/* Whether no row before it has its name. */
bool zone_search_is_first(const struct zone_rows *rows, size_t at);
/* "; did you mean "shadows"?", or nothing. */
void zone_search_suggest(struct text *text, const char *typed, const struct zone_rows *trees, size_t tree_count);
