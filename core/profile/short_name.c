#include "core/profile/short_name.h"

#include <string.h>

/* A longer name loses its class, so that the HUD does not cut off the function's own name. */
#define WITH_SCOPE_BYTES 18

struct word {
	const char *at;
	size_t bytes;
};

/* What follows the next "::" outside all brackets; NULL if there is none. */
static const char *next_scope(const char *at)
{
	for (int depth = 0; *at; at++) {
		if (!depth && at[0] == ':' && at[1] == ':')
			return at + 2;
		if (at[0] == '-' && at[1] == '>')
			at++;
		else
			depth += (strchr("<({[", *at) != NULL) - (depth && strchr(">)}]", *at));
	}
	return NULL;
}

void short_name_add(struct text *text, const char *name)
{
	struct word scope = { 0 }, own = { name, strlen(name) };
	bool has_own = false;

	for (const char *at = name; at && *at != '{'; at = next_scope(at)) {
		bool is_operator = strncmp(at, "operator", strlen("operator")) == 0;
		size_t bytes = is_operator ? strlen(at) : strcspn(at, "<([:");

		if (!bytes)
			continue;
		scope = has_own ? own : scope;
		own = (struct word){ at, bytes };
		has_own = true;
		if (is_operator)
			break;
	}
	if (scope.bytes && scope.bytes + 2 + own.bytes <= WITH_SCOPE_BYTES) {
		text_add_bytes(text, scope.at, scope.bytes);
		text_add(text, "::");
	}
	text_add_bytes(text, own.at, own.bytes);
}
