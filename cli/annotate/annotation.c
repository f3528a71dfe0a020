#include "cli/annotate/annotation.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/demangle.h"
#include "cli/annotate/lines.h"
#include "cli/annotate/notes.h"
#include "cli/annotate/timings.h"
#include "cli/profile/allocation.h"

#define NAME_BYTES 1024

static const char *frame_name(const struct listing *listing, const struct location *location, size_t depth)
{
	return profile_name(listing->profile, location->frames[depth].function);
}

static void pack_target(json_t *packed, const struct listing *listing, const struct listing_row *row)
{
	const struct instruction *instruction = &row->instruction;
	const struct listing_row *inside = instruction->target ? listing_find(listing, instruction->target) : NULL;

	if (inside && instruction->flow == FLOW_JUMP) {
		json_object_set_new(packed, "jump", json_integer(inside - listing->rows));
		return;
	}

	const char *import = disassembly_import(listing->disassembly, instruction);
	char buffer[NAME_BYTES];
	struct text name = TEXT_ON(buffer);

	if (import) {
		demangle_add(&name, import);
	} else if (instruction->target) {
		const struct location *there = symbols_locate(listing->profile->symbols, listing->module, instruction->target);

		text_add(&name, frame_name(listing, there, there->count - 1));
		if (there->start < there->end && instruction->target > there->start && !strstr(buffer, "+0x"))
			text_format(&name, "+0x%" PRIx64, instruction->target - there->start);
	}
	if (name.length > 0)
		json_object_set_new(packed, "target", json_string(buffer));
}

static void pack_inlining(json_t *packed, const struct listing *listing, const struct listing_row *row)
{
	const struct code_frame *innermost = &row->location->frames[0];
	json_t *names = json_array();
	char buffer[NAME_BYTES];
	struct text place = TEXT_ON(buffer);

	for (size_t depth = row->depth; depth-- > 0;)
		json_array_append_new(names, json_string(frame_name(listing, row->location, depth)));
	json_object_set_new(packed, "inlined", names);
	if (innermost->file && innermost->line > 0) {
		text_add_plain(&place, basename(innermost->file));
		text_format(&place, ":%d", innermost->line);
		json_object_set_new(packed, "inlined_at", json_string(buffer));
	}
}

static json_t *pack_instruction(const struct listing *listing, const struct listing_row *row)
{
	json_t *packed = json_pack("{so ss}", "address", json_sprintf("0x%" PRIx64, row->instruction.address), "text",
	                           row->instruction.text);
	size_t outermost = row->location->count - 1;

	cost_pack(packed, &row->cost);
	if (row->starts_range && row > listing->rows)
		json_object_set_new(packed, "starts_range", json_true());
	if (row->starts_range && row->depth < outermost)
		json_object_set_new(packed, "host", json_string(frame_name(listing, row->location, outermost)));
	if (row->depth > 0)
		pack_inlining(packed, listing, row);
	if (row->instruction.flow != FLOW_NEXT)
		pack_target(packed, listing, row);
	return packed;
}

static void pack_timings(json_t *annotation, const struct listing *listing, const struct instruction *instructions,
                         const struct annotation_options *options)
{
	size_t count = MIN(listing->count, TIMINGS_MAX);
	struct timing *timings = memory_alloc(count, sizeof(*timings));
	struct timings_request request = { .instructions = instructions,
		                               .count = count,
		                               .is_64_bit = disassembly_is_64_bit(listing->disassembly),
		                               .cpu = options->cpu };
	char buffer[NAME_BYTES];
	struct text why = TEXT_ON(buffer);

	if (timings_find(&request, timings, &why)) {
		TEXT_COPY_PLAIN(buffer, options->cpu ? options->cpu : "this processor");
		json_object_set_new(annotation, "timings_for", json_string(buffer));
	} else {
		notes_add(annotation, "No latency, throughput or ports: %s.", buffer);
	}
	for (size_t i = 0; i < count; i++)
		if (timings[i].is_known)
			json_object_update_new(json_array_get(json_object_get(annotation, "instructions"), i),
			                       json_pack("{sf sf ss}", "latency", timings[i].latency_cycles, "throughput",
			                                 timings[i].throughput_cycles, "ports", timings[i].ports));
	free(timings);
}

/* Disassembles again in AT&T syntax, which llvm-mca needs and the page offers. */
static void pack_from_att(json_t *annotation, const struct listing *listing, const struct annotation_options *options)
{
	struct instruction *instructions = memory_alloc(listing->count, sizeof(*instructions));
	struct disassembly *att = disassembly_create(symbols_module(listing->profile->symbols, listing->module)->elf, true);

	for (size_t i = 0; att && i < listing->count; i++) {
		disassembly_read(att, listing->rows[i].instruction.address, &instructions[i]);
		if (options->with_att_text)
			json_object_set_new(json_array_get(json_object_get(annotation, "instructions"), i), "att_text",
			                    json_string(instructions[i].text));
	}
	disassembly_destroy(att);
	if (options->with_timings)
		pack_timings(annotation, listing, instructions, options);
	free(instructions);
}

static json_t *pack(const struct listing *listing, const struct annotation_options *options)
{
	const struct function *function = symbols_function(listing->profile->symbols, listing->function);
	const struct sampling *sampling = &listing->profile->samples->sampling;
	json_t *annotation = json_pack("{ss ss si si sI s[]}", "name", function->name, "module", function->module_name,
	                               "self", 0, "total", 0, "selected", (json_int_t)listing->selected, "notes");
	json_t *instructions = json_array();

	cost_pack(annotation, &listing->cost);
	profile_pack_rates(annotation, listing->profile, listing->cost.events, 2);
	for (size_t i = 0; i < listing->count; i++)
		json_array_append_new(instructions, pack_instruction(listing, &listing->rows[i]));
	json_object_set_new(annotation, "instructions", instructions);
	lines_pack(annotation, listing, options);
	if (listing->unlisted > 0)
		notes_add(annotation, "The code of %" PRIu64 " of the samples could not be listed.", listing->unlisted);
	if (sampling->cpu_events == 0)
		notes_add(annotation, "No instructions per cycle or miss rates: %s.",
		          *sampling->no_events_because ? sampling->no_events_because : "they were not counted");
	if (options->with_timings || options->with_att_text)
		pack_from_att(annotation, listing, options);
	return annotation;
}

json_t *annotation_create(const struct profile *profile, const struct cost *stacks, uint32_t function,
                          const struct annotation_options *options, struct text *problem)
{
	struct listing listing;
	json_t *annotation = listing_make(&listing, profile, stacks, function, options->att_syntax, problem)
	                         ? pack(&listing, options)
	                         : NULL;

	listing_finish(&listing);
	return annotation;
}
