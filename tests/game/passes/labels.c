/* Scenes that are about labels and zones. */
#include <string.h>

#include "include/culprit.h"
#include "tests/game/passes/passes.h"

#define UNIT_NS (NS_PER_MS * 4 / 10)
#define LAMPS 3
#define FLOOD_LABELS 10000
#define DEVICE_FUNCTION(gpu, name) ((PFN_##name)vkGetDeviceProcAddr((gpu)->device, #name))

static uint32_t groups_for(const struct stage *stage, int64_t ns)
{
	return (uint32_t)((double)ns / stage->gpu->load.group_ns);
}

static void record_whole_rendering(const struct stage *stage, struct tape *tape, enum view_id view)
{
	record_rendering(stage, tape, view, 0);
	record_bind(stage, tape, PIPELINE_DYNAMIC);
	record_draw(tape, 1, 0);
	vkCmdEndRendering(tape->commands);
}

/* world                 a queue label
 *   shadows
 *     shadow map        a pass of 12 triangles
 *     mirror            a pass of 3
 *   lighting            2 units of its own
 *     sun               6 units
 *     lamp              1 unit, three times
 *   post
 *     bloom             1 unit, and the stall
 *     tone map          dynamic rendering
 *   interface           a classic pass and a dynamic one, with no names
 */
void play_tree(struct frame *frame)
{
	static const VkDebugUtilsLabelEXT world = {
		.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
		.pLabelName = "world",
	};
	const struct stage *stage = frame->stage;
	/* The count is even, so that the threads of a software driver share each dispatch equally. */
	const uint32_t unit = (groups_for(stage, UNIT_NS) | 1) + 1;
	struct tape tape = tape_begin(frame->supply);

	label_begin(stage, &tape, "shadows");
	record_whole_pass(stage, &tape, PASS_NAMED, 12);
	record_whole_pass(stage, &tape, PASS_FRAMEBUFFER, 3);
	label_end(stage, &tape);

	label_begin(stage, &tape, "lighting");
	record_labelled_compute(stage, &tape, "sun", 6 * unit);
	record_compute(stage, &tape, 2 * unit);
	for (int i = 0; i < LAMPS; i++)
		record_labelled_compute(stage, &tape, "lamp", unit);
	label_end(stage, &tape);

	label_begin(stage, &tape, "post");
	record_labelled_compute(stage, &tape, "bloom", unit + groups_for(stage, frame->stall_ns));
	record_whole_rendering(stage, &tape, VIEW_NAMED);
	label_end(stage, &tape);

	label_begin(stage, &tape, "interface");
	record_whole_pass(stage, &tape, PASS_PLAIN, 1);
	record_whole_rendering(stage, &tape, VIEW_PLAIN);
	label_end(stage, &tape);

	stage->begin_queue_label(stage->gpu->queue, &world);
	tape_end_and_submit(frame, &tape);
	stage->end_queue_label(stage->gpu->queue);
}

void play_markers(struct frame *frame)
{
	const struct stage *stage = frame->stage;
	PFN_vkCmdDebugMarkerBeginEXT begin = DEVICE_FUNCTION(stage->gpu, vkCmdDebugMarkerBeginEXT);
	PFN_vkCmdDebugMarkerEndEXT end = DEVICE_FUNCTION(stage->gpu, vkCmdDebugMarkerEndEXT);
	VkDebugMarkerMarkerInfoEXT marker = {
		.sType = VK_STRUCTURE_TYPE_DEBUG_MARKER_MARKER_INFO_EXT,
		.pMarkerName = "markers",
	};
	struct tape tape = tape_begin(frame->supply);

	begin(tape.commands, &marker);
	marker.pMarkerName = "inner marker";
	begin(tape.commands, &marker);
	record_compute(stage, &tape, 1);
	end(tape.commands);
	record_labelled_compute(stage, &tape, "inner label", 2);
	end(tape.commands);
	tape_end_and_submit(frame, &tape);
}

/* No buffer opens a label after closing another buffer's: Mesa 22 crashes on that. */
void play_spanning(struct frame *frame)
{
	const struct stage *stage = frame->stage;
	struct tape tapes[] = { tape_begin(frame->supply), tape_begin(frame->supply), tape_begin(frame->supply) };

	label_begin(stage, &tapes[0], "spanning");
	label_begin(stage, &tapes[0], "two submits");
	label_begin(stage, &tapes[0], "two buffers");
	record_compute(stage, &tapes[0], 1);
	tape_end(&tapes[0]);
	record_compute(stage, &tapes[1], 2);
	label_end(stage, &tapes[1]);
	record_compute(stage, &tapes[1], 3);
	tape_end(&tapes[1]);
	tape_submit(frame, tapes, 2);

	record_compute(stage, &tapes[2], 4);
	label_end(stage, &tapes[2]);
	label_end(stage, &tapes[2]);
	tape_end_and_submit(frame, &tapes[2]);
}

void play_unclosed(struct frame *frame)
{
	struct tape tape = tape_begin(frame->supply);

	label_begin(frame->stage, &tape, "unclosed");
	record_labelled_compute(frame->stage, &tape, "closed", 1);
	tape_end_and_submit(frame, &tape);
}

void play_flood(struct frame *frame)
{
	struct tape tape = tape_begin(frame->supply);

	for (int i = 0; i < FLOOD_LABELS; i++) {
		label_begin(frame->stage, &tape, "flood");
		label_end(frame->stage, &tape);
	}
	record_compute(frame->stage, &tape, 1);
	tape_end_and_submit(frame, &tape);
}

void play_hostile(struct frame *frame)
{
	static char long_name[10001];
	char fleeting[] = "overwritten at once";
	const char *const names[] = {
		"</script><b>bold</b>",
		"\"quoted\", with a comma",
		"bell\a\x1b[31m\nline",
		"bad \xff\xc0 bytes",
		"%s%n",
		"",
		long_name,
	};
	struct tape tape = tape_begin(frame->supply);

	for (size_t i = 0; i + 2 < sizeof(long_name); i += 2) {
		long_name[i] = '\xc3';
		long_name[i + 1] = '\xa9';
	}
	label_begin(frame->stage, &tape, "hostile");
	for (size_t i = 0; i < COUNT_OF(names); i++)
		record_labelled_compute(frame->stage, &tape, names[i], 1);
	record_labelled_compute(frame->stage, &tape, fleeting, 1);
	explicit_bzero(fleeting, sizeof(fleeting));
	label_end(frame->stage, &tape);
	tape_end_and_submit(frame, &tape);
}

/* update                1 ms of its own, running
 *   physics             running for 1 ms and allocating 1,000 bytes, twice
 *   nap                 asleep for 4 ms, with a message
 */
void play_cpu(struct frame *frame)
{
	(void)frame;
	culprit_zone_begin("update");
	kit_spin_for(NS_PER_MS);
	for (int i = 0; i < 2; i++) {
		culprit_zone_begin("physics");
		culprit_alloc("particles", 1000);
		kit_spin_for(NS_PER_MS);
		culprit_free("particles", 1000);
		culprit_zone_end();
	}
	culprit_zone_begin("nap");
	culprit_message("dozing off");
	kit_sleep_for(4 * NS_PER_MS);
	culprit_zone_end();
	culprit_zone_end();
}
