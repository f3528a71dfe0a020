#include "cli/model/zone_rows.h"

#include <math.h>

#include "recording/read/decode.h"

static void read_row(struct zone_rows *rows, json_t *entry)
{
	const json_t *path = json_object_get(entry, "path");
	const char *name = json_string_value(json_array_get(path, json_array_size(path) - 1));

	if (!name)
		return;

	struct zone_row *row = &rows->at[rows->count];
	size_t length = json_array_size(path);
	size_t parent = rows->count > 0 ? rows->count - 1 : NO_PARENT;

	while (parent != NO_PARENT &&
	       (rows->at[parent].depth + 1 >= length || rows->at[parent].depth + 1 == ZONE_DEPTH_MAX))
		parent = rows->at[parent].parent;
	*row = (struct zone_row){
		.depth = parent == NO_PARENT ? 0 : rows->at[parent].depth + 1,
		.parent = parent,
		.total_ms = decode_amount(entry, rows->is_cpu ? "cpu_ms" : "gpu_ms"),
		.self_ms = decode_amount(entry, "self_ms"),
		.entry = entry,
	};
	TEXT_COPY_PLAIN(row->name, name);
	rows->count++;
}

void zone_rows_read(struct zone_rows *rows, const json_t *holder, bool is_cpu)
{
	const json_t *list = json_object_get(holder, is_cpu ? "cpu_zones" : "zones");

	rows->is_cpu = is_cpu;
	rows->frames = fmax(decode_amount(holder, is_cpu ? "cpu_zone_frames" : "zone_frames"), 1);
	rows->dropped = decode_count(holder, is_cpu ? "cpu_zones_dropped" : "zones_dropped");
	rows->omitted = decode_count(holder, is_cpu ? "cpu_zones_omitted" : "zones_omitted");
	rows->count = 0;
	for (size_t i = 0; i < MIN(json_array_size(list), ZONES_MAX); i++)
		read_row(rows, json_array_get(list, i));
}

size_t zone_rows_end(const struct zone_rows *rows, size_t at)
{
	size_t end = at + 1;

	while (end < rows->count && rows->at[end].depth > rows->at[at].depth)
		end++;
	return end;
}

void zone_rows_add_path(struct text *text, const struct zone_rows *rows, size_t at)
{
	const char *names[ZONE_DEPTH_MAX];
	size_t count = 0;

	for (; at != NO_PARENT; at = rows->at[at].parent)
		names[count++] = rows->at[at].name;
	while (count-- > 0)
		text_format(text, "%s%s", names[count], count > 0 ? " > " : "");
}

void zone_rows_mark_path(const struct zone_rows *rows, size_t at, bool chosen[ZONES_MAX])
{
	for (; at != NO_PARENT; at = rows->at[at].parent)
		chosen[at] = true;
}

size_t zone_rows_choose(const struct zone_rows *rows, size_t most, bool chosen[ZONES_MAX])
{
	for (;;) {
		size_t count = 0, heaviest = NO_PARENT;

		for (size_t i = 0; i < rows->count; i++) {
			if (chosen[i])
				count++;
			else if (heaviest == NO_PARENT || fmax(rows->at[i].total_ms, 0) > fmax(rows->at[heaviest].total_ms, 0))
				heaviest = i;
		}
		if (count >= most || heaviest == NO_PARENT)
			return count;
		zone_rows_mark_path(rows, heaviest, chosen);
	}
}

size_t zone_rows_grown(const struct zone_rows *rows, double *growth_ms)
{
	struct zone_change changes[ZONES_MAX] = { 0 };

	for (size_t i = 0; i < rows->count; i++) {
		const struct zone_row *row = &rows->at[i];

		changes[i] = (struct zone_change){ row->parent, row->total_ms - decode_amount(row->entry, "usual_ms") };
	}

	size_t grown = zone_change_find_most(changes, rows->count, 0);

	*growth_ms = grown == NO_PARENT ? 0 : changes[grown].growth;
	return grown;
}
