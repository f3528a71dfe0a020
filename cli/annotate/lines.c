#include "cli/annotate/lines.h"

#include <stdlib.h>
#include <string.h>

#include "base/sorted.h"
#include "cli/annotate/notes.h"
#include "cli/annotate/source_file.h"
#include "cli/profile/allocation.h"

/* The most lines without code that are shown between two lines with code. */
#define OWN_GAP_MAX 24
#define INLINED_GAP_MAX 3
/* How far a function's heading is looked for above its first line with code. */
#define HEADING_LINES_MAX 3

/* A charge ties an instruction to a source line: one in the function, and one in each function inlined there. */
struct charge {
	const struct code_frame *frame;
	bool is_inlined;
	size_t row;
};

/* The charges of one function in one file. */
struct block {
	const struct charge *first, *end;
	uint64_t total;
};

struct packing {
	const struct listing *listing;
	const struct annotation_options *options;
	json_t *annotation, *instructions;
	size_t unread_files, newer_files;
};

/* A function that is inlined into itself counts once, where it is outermost. */
static bool is_repeated(const struct listing_row *row, size_t depth)
{
	for (size_t outer = depth + 1; outer <= row->depth; outer++)
		if (row->location->frames[outer].function == row->location->frames[depth].function)
			return true;
	return false;
}

static int compare_blocks(const struct charge *a, const struct charge *b)
{
	if (a->frame->function != b->frame->function)
		return a->frame->function < b->frame->function ? -1 : 1;
	return strcmp(a->frame->file, b->frame->file);
}

static int compare_charges(const void *left, const void *right)
{
	const struct charge *a = left, *b = right;
	int order = compare_blocks(a, b);

	if (order == 0)
		order = ORDER_OF(a->frame->line, b->frame->line);
	return order != 0 ? order : ORDER_OF(a->row, b->row);
}

static struct charge *find_charges(const struct listing *listing, size_t *count)
{
	struct charge *charges = NULL;

	for (size_t i = 0; i < listing->count; i++) {
		const struct listing_row *row = &listing->rows[i];

		for (size_t depth = cost_is_any(&row->cost) ? 0 : row->depth; depth <= row->depth; depth++)
			if (row->location->frames[depth].file && !is_repeated(row, depth))
				*MEMORY_APPEND(charges, *count) =
					(struct charge){ &row->location->frames[depth], depth < row->depth, i };
	}
	memory_sort(charges, *count, sizeof(*charges), compare_charges);
	return charges;
}

static json_t *pack_text(const struct source_file *source, int number)
{
	char buffer[SOURCE_LINE_BYTES];
	struct text text = TEXT_ON(buffer);

	return json_pack("{si ss*}", "line", number, "text", source_file_add_line(source, number, &text) ? buffer : NULL);
}

/* Returns 0 for an empty or missing line. */
static char first_character(const struct source_file *source, int number)
{
	char buffer[SOURCE_LINE_BYTES];
	struct text text = TEXT_ON(buffer);

	source_file_add_line(source, number, &text);
	return buffer[0];
}

static void add_lines_above(json_t *lines, const struct source_file *source, int previous, int number, int gap_max)
{
	int after = number - 1;

	if (previous > 0 && after - previous <= gap_max)
		after = previous;
	while (after > previous && number - after <= HEADING_LINES_MAX && !strchr("}#", first_character(source, after)))
		after--;
	while (++after < number && (uint32_t)after <= source->line_count)
		json_array_append_new(lines, pack_text(source, after));
}

static json_t *pack_line(const struct listing *listing, const struct source_file *source, const struct charge *first,
                         const struct charge *end, struct cost *block_cost)
{
	json_t *line = pack_text(source, first->frame->line);
	struct cost cost = { 0 };

	for (const struct charge *charge = first; charge < end; charge++) {
		const struct listing_row *row = &listing->rows[charge->row];

		cost_add(&cost, &row->cost);
		if (charge->frame > row->location->frames)
			notes_append_once(line, "inlined", profile_name(listing->profile, charge->frame[-1].function));
	}
	cost_pack(line, &cost);
	profile_pack_rates(line, listing->profile, cost.events, 2);
	block_cost->self += cost.self;
	block_cost->total += cost.total;
	cost_finish(&cost);
	return line;
}

/* Missing and newer files get one note each, for the first such file. The function's own file is checked first. */
static void note_source_problem(struct packing *packing, const struct source_file *source, const char *failure,
                                int last_line)
{
	const struct listing *listing = packing->listing;
	const struct module_file *module = symbols_module(listing->profile->symbols, listing->module);

	if (failure) {
		if (packing->unread_files++ == 0)
			notes_add(packing->annotation, "No source from %s: %s. If it has moved, give --source-map OLD=NEW.",
			          source->path, failure);
	} else if ((uint32_t)last_line > source->line_count) {
		notes_add(packing->annotation, "Warning: %s ends before line %d, so it is not what %s was built from.",
		          source->path, last_line, module->name);
	} else if (source->modified_ns > module->modified_ns && packing->newer_files++ == 0) {
		notes_add(packing->annotation, "Warning: %s is newer than %s, so its lines may not be those that ran.",
		          source->path, module->name);
	}
}

static json_t *pack_block(struct packing *packing, const struct charge *first, const struct charge *end)
{
	char path[PATH_MAX];
	struct source_file source;
	struct cost cost = { 0 };
	json_t *lines = json_array();
	int previous = 0;

	const char *failure = source_file_load(&source, first->frame->file, packing->options->source_maps,
	                                       packing->options->source_map_count);

	note_source_problem(packing, &source, failure, end[-1].frame->line);
	for (const struct charge *from = first, *to = first; from < end; from = to) {
		while (to < end && to->frame->line == from->frame->line)
			to++;
		add_lines_above(lines, &source, previous, from->frame->line, first->is_inlined ? INLINED_GAP_MAX : OWN_GAP_MAX);
		json_array_append_new(lines, pack_line(packing->listing, &source, from, to, &cost));
		previous = from->frame->line;
	}
	if (first_character(&source, previous) == ' ' && first_character(&source, previous + 1) == '}')
		json_array_append_new(lines, pack_text(&source, previous + 1));
	TEXT_COPY_PLAIN(path, source.path);
	source_file_finish(&source);

	json_t *block =
		json_pack("{ss ss}", "function", profile_name(packing->listing->profile, first->frame->function), "file", path);

	if (first->is_inlined)
		json_object_set_new(block, "is_inlined", json_true());
	cost_pack(block, &cost);
	json_object_set_new(block, "lines", lines);
	return block;
}

static int own_and_busier_first(const void *left, const void *right)
{
	const struct block *a = left, *b = right;

	if (a->first->is_inlined != b->first->is_inlined)
		return a->first->is_inlined ? 1 : -1;
	return a->total != b->total ? ORDER_OF(b->total, a->total) : ORDER_OF(a->first, b->first);
}

static json_t *pack_blocks(struct packing *packing, const struct charge *charges, size_t charge_count)
{
	struct block *blocks = NULL;
	size_t count = 0;
	json_t *packed = json_array();

	for (const struct charge *charge = charges; charges && charge < charges + charge_count; charge++) {
		if (count == 0 || compare_blocks(charge - 1, charge) != 0)
			MEMORY_APPEND(blocks, count)->first = charge;
		blocks[count - 1].end = charge + 1;
		blocks[count - 1].total += packing->listing->rows[charge->row].cost.total;
	}
	memory_sort(blocks, count, sizeof(*blocks), own_and_busier_first);
	for (size_t i = 0; i < count; i++) {
		for (const struct charge *charge = blocks[i].first; charge < blocks[i].end && !charge->is_inlined; charge++)
			json_object_update_new(json_array_get(packing->instructions, charge->row),
			                       json_pack("{sI si}", "block", (json_int_t)i, "line", charge->frame->line));
		json_array_append_new(packed, pack_block(packing, blocks[i].first, blocks[i].end));
	}
	free(blocks);
	return packed;
}

static json_t *pack_inlined(const struct listing *listing)
{
	uint32_t last = symbols_last_function(listing->profile->symbols);
	struct cost *costs = memory_alloc(last + 1, sizeof(*costs));
	json_t *inlined = json_array();

	for (const struct listing_row *row = listing->rows; row < listing->rows + listing->count; row++) {
		for (size_t depth = 0; depth < row->depth; depth++) {
			if (!is_repeated(row, depth)) {
				costs[row->location->frames[depth].function].self += row->cost.self;
				costs[row->location->frames[depth].function].total += row->cost.total;
			}
		}
	}
	for (uint32_t function = 1; function <= last; function++) {
		if (costs[function].total > 0) {
			json_t *entry = json_pack("{ss}", "name", profile_name(listing->profile, function));

			cost_pack(entry, &costs[function]);
			json_array_append_new(inlined, entry);
		}
	}
	free(costs);
	cost_sort(inlined, "total");
	return inlined;
}

static void note_lack_of_lines(json_t *annotation, const struct listing *listing, bool has_any)
{
	const struct module_file *module = symbols_module(listing->profile->symbols, listing->module);
	unsigned long long lineless = 0;

	for (const struct listing_row *row = listing->rows; row < listing->rows + listing->count; row++)
		lineless += row->location->frames[row->depth].file ? 0 : row->cost.total;
	if (!has_any)
		notes_add(annotation, "No source: %s has no debug information%s. Build it with -g, or give --debug-dir.",
		          module->name, module->state == MODULE_GOOD ? " for this function" : "");
	else if (lineless > 0)
		notes_add(annotation, "The compiler gave no line to the instructions of %llu of the samples.", lineless);
}

void lines_pack(json_t *annotation, const struct listing *listing, const struct annotation_options *options)
{
	struct packing packing = { .listing = listing,
		                       .options = options,
		                       .annotation = annotation,
		                       .instructions = json_object_get(annotation, "instructions") };
	size_t count = 0;
	struct charge *charges = find_charges(listing, &count);

	note_lack_of_lines(annotation, listing, count > 0);
	json_object_set_new(annotation, "source", pack_blocks(&packing, charges, count));
	json_object_set_new(annotation, "inlined", pack_inlined(listing));
	free(charges);
}
