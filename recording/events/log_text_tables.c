/* The entries of log.txt that are lists: the stutter map and the resource counts. */
#include <inttypes.h>
#include <string.h>

#include "recording/events/log_text.h"
#include "recording/words.h"

/* A longer name misaligns only its own row, and does not widen the whole table. */
#define NAME_COLUMN_MAX 40

static int count_characters(const char *string)
{
	int count = 0;

	while (text_next_character(&string))
		count++;
	return count;
}

/* The first cell of a table's row. */
static void add_row_name(struct text *text, const char *name, int width)
{
	text_add(text, NEXT_LINE);
	text_add_plain(text, name);
	text_format(text, "%*s", MAX(width - count_characters(name), 0), "");
}

static void add_amount_cell(struct text *text, int64_t amount, bool is_bytes)
{
	char buffer[32];
	struct text cell = TEXT_ON(buffer);

	words_add_amount(&cell, amount, is_bytes);
	text_format(text, "  %10s", buffer);
}

static void add_place(struct text *text, const struct place *place, int width)
{
	char buffer[32];
	struct text cell = TEXT_ON(buffer);
	enum cause ranked[CAUSE_COUNT];
	size_t count = rank_losses(place->causes, ranked);

	add_row_name(text, place->name, width);
	words_add_span(&cell, place->length_ns);
	text_format(text, "  %-7s  %6" PRIu64 "  %11s  %8" PRIu64, place->is_segment ? "segment" : "scene", place->visits,
	            buffer, total_loss(place->causes).count);
	for (size_t i = 0; i < count; i++) {
		text_format(text, "%s%s ", i == 0 ? "  " : ", ", cause_name(ranked[i]));
		text_add_duration(text, place->causes[ranked[i]].lost_ns);
		text_format(text, " (%" PRIu64 ")", place->causes[ranked[i]].count);
	}
}

void log_text_map(struct text *text, const struct stutter_map *map)
{
	int width = strlen("Place");

	log_text_stamp(text, map->t_ns);
	if (map->count == 0) {
		text_add(text, "Stutter map: no scenes or segments.");
		return;
	}
	for (size_t i = 0; i < map->count; i++)
		width = CLAMP(count_characters(map->places[i].name), width, NAME_COLUMN_MAX);
	text_add(text, "Stutter map:");
	add_row_name(text, "Place", width);
	text_add(text, "  Kind     Visits         Time  Stutters  Time lost");
	for (size_t i = 0; i < map->count; i++)
		add_place(text, &map->places[i], width);
}

static void add_growth_heading(struct text *text, const char *title, const struct resource_ranking *ranking)
{
	log_text_stamp(text, ranking->t_ns);
	text_format(text, "%s over the last ", ranking->count > 0 ? title : "Nothing grew");
	words_add_span(text, ranking->t_ns - ranking->since_t_ns);
	text_add(text, ranking->count > 0 ? ":" : ".");
}

void log_text_growth(struct text *text, const struct resource_ranking *growth)
{
	add_growth_heading(text, "Growth", growth);
	for (size_t i = 0; i < growth->count; i++) {
		const struct resource_growth *grown = &growth->grown[i];

		add_row_name(text, grown->name, 0);
		text_add(text, ": ");
		words_add_amount(text, grown->from, grown->is_bytes);
		text_add(text, ", then ");
		words_add_amount(text, grown->to, grown->is_bytes);
	}
}

void log_text_ranking(struct text *text, const struct resource_ranking *ranking)
{
	int width = strlen("What");

	add_growth_heading(text, "What grew most", ranking);
	if (ranking->count == 0)
		return;
	for (size_t i = 0; i < ranking->count; i++)
		width = CLAMP(count_characters(ranking->grown[i].name), width, NAME_COLUMN_MAX);
	add_row_name(text, "What", width);
	text_format(text, "  %10s  %10s  %10s", "From", "To", "Growth");
	for (size_t i = 0; i < ranking->count; i++) {
		const struct resource_growth *grown = &ranking->grown[i];

		add_row_name(text, grown->name, width);
		add_amount_cell(text, grown->from, grown->is_bytes);
		add_amount_cell(text, grown->to, grown->is_bytes);
		add_amount_cell(text, (int64_t)((uint64_t)grown->to - (uint64_t)grown->from), grown->is_bytes);
	}
}

void log_text_snapshot(struct text *text, const struct resource_counts *counts, const char *scene_name)
{
	log_text_stamp(text, counts->t_ns);
	text_add(text, "What the game holds");
	log_text_if_known(text, " in the scene \"", scene_name, "\"");
	text_add(text, ":");
	for (size_t i = 0; i < counts->count; i++) {
		const struct resource_count *item = &counts->items[i];

		if (item->value == 0)
			continue;
		add_row_name(text, item->name, 0);
		text_add(text, ": ");
		words_add_amount(text, item->value, item->is_bytes);
	}
}
