#include "overlay/held.h"

#include <string.h>

#include "overlay/rows.h"

static bool lists_equal(const struct row_list *one, const struct row_list *other)
{
	return one->all == other->all && one->named == other->named && one->is_line == other->is_line &&
	       memcmp(one->at, other->at, sizeof(one->at)) == 0;
}

void held_update(struct held_rows *held, const struct config *config, const struct live_view *view)
{
	struct row_list list = rows_shown(config);

	if (held->counter_view != config->counter_view || !lists_equal(&held->list, &list))
		*held = (struct held_rows){ .list = list, .counter_view = config->counter_view };
	for (int i = 0; i < list.count; i++)
		for (int index = 0; index < READING_FIELDS_MAX; index++)
			held->fields[list.at[i]] |= row_field(list.at[i], index, view, list.is_line).is_new << index;
}

uint32_t held_shown(const struct held_rows *held)
{
	uint32_t shown = held->list.all;

	for (enum hud_row row = 0; row < ROW_COUNT; row++)
		if (row_is_reading(row) && !held->fields[row])
			shown &= ~ROW_BIT(row);
	return shown | held->list.named;
}

bool held_drop_last(const struct held_rows *held, uint32_t *shown)
{
	for (int i = held->list.count; i-- > 0;) {
		enum hud_row row = held->list.at[i];

		if (row_is_reading(row) && *shown & ~held->list.named & ROW_BIT(row)) {
			*shown &= ~ROW_BIT(row);
			return true;
		}
	}
	return false;
}
