#include "cli/profile/selection.h"

#include <inttypes.h>
#include <math.h>

struct selection selection_of_all(void)
{
	return (struct selection){ .range = { -INFINITY, INFINITY } };
}

bool selection_has_range(const struct selection *selection)
{
	return isfinite(selection->range.from_s) || isfinite(selection->range.to_s);
}

static void add_named(struct text *text, size_t start, const char *kind, const char *name)
{
	if (!name)
		return;
	text_format(text, "%s%s ", text->length > start ? ", " : "", kind);
	text_add_plain(text, name);
}

void selection_describe(struct text *text, const struct selection *selection)
{
	size_t start = text->length;
	bool has_from = isfinite(selection->range.from_s);

	if (selection->frame)
		text_format(text, "frame %" PRIu64, selection->frame);
	else if (selection->only_slow)
		text_add(text, "the slow frames");
	add_named(text, start, "thread", selection->thread);
	add_named(text, start, "segment", selection->segment);
	add_named(text, start, "zone", selection->zone);
	if (selection_has_range(selection))
		text_format(text, "%sthe time from %g s", text->length > start ? ", " : "",
		            has_from ? selection->range.from_s : 0);
	if (isfinite(selection->range.to_s))
		text_format(text, " to %g s", selection->range.to_s);
	if (text->length == start)
		text_add(text, "the whole run");
}
