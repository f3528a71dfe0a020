#include "layer/buffers/zones.h"

#include <string.h>

#include "base/macros.h"
#include "layer/settings.h"

static bool is_in_pass(const struct trail *trail)
{
	return trail->place == PLACE_INSIDE || trail->place == PLACE_SEALED;
}

static void note_views(struct trail *trail, const struct pass_facts *facts)
{
	trail->subpass = 0;
	trail->knows_views = facts->is_known;
	memcpy(trail->subpass_views, facts->views, sizeof(trail->subpass_views));
}

void zones_enter_subpass(struct command_buffer *buffer, bool is_inline)
{
	struct trail *trail = &buffer->trail;
	uint32_t views = trail->subpass_views[MIN(trail->subpass, PASS_SUBPASSES_MAX - 1)];
	/* The last entry is only a bound, and to wait for a query that no view writes would hang the queue. */
	bool knows_views = trail->knows_views && (!views || trail->subpass < PASS_SUBPASSES_MAX - 1);

	trail->place = is_inline && knows_views ? PLACE_INSIDE : PLACE_SEALED;
	trail->views = MAX(views, 1);
}

static void continue_pass(struct command_buffer *buffer, const VkCommandBufferInheritanceInfo *inherited)
{
	const VkCommandBufferInheritanceRenderingInfo *rendering =
		chain_find(inherited->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
	struct pass_facts facts = { 0 };

	if (inherited->renderPass) {
		VkRenderPassBeginInfo begin = { .renderPass = inherited->renderPass };

		pass_learn(buffer->device, &begin, &facts);
	} else if (rendering) {
		facts.is_known = true;
		facts.views[0] = __builtin_popcount(rendering->viewMask);
	}
	note_views(&buffer->trail, &facts);
	buffer->trail.subpass = inherited->renderPass ? inherited->subpass : 0;
	buffer->trail.follows_untimed = true;
	zones_enter_subpass(buffer, true);
}

void zones_begin_buffer(struct command_buffer *buffer, const VkCommandBufferBeginInfo *info)
{
	trail_begin(buffer);
	if (!buffer->trail.stock || !buffer->is_secondary || !info->pInheritanceInfo)
		return;
	buffer->trail.rival.is_open = info->pInheritanceInfo->pipelineStatistics != 0;
	if (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT)
		continue_pass(buffer, info->pInheritanceInfo);
}

void zones_end_buffer(struct command_buffer *buffer)
{
	if (buffer->trail.stock)
		trail_end(buffer);
}

void zones_forget_buffer(struct command_buffer *buffer)
{
	trail_clear(&buffer->trail);
	buffer->wants_work_notice = false;
}

void zones_before_work(struct command_buffer *buffer, enum command_kind kind)
{
	struct trail *trail = &buffer->trail;
	bool runs_shaders = kind == COMMAND_DRAW || kind == COMMAND_DISPATCH;

	/* No work may lie between a suspended pass and its resumption. */
	if (trail->place == PLACE_UNSURE)
		trail->place = PLACE_OUTSIDE;
	trail->has_work = true;
	if (runs_shaders)
		trail_cover(buffer, QUERY_STATISTICS);
	if (kind != COMMAND_BARRIER)
		trail_cover(buffer, QUERY_HARDWARE);
	buffer->wants_work_notice = trail->gathers && !runs_shaders;
}

/* A query that counts vertices must not be open during it (VUID-vkCmdDrawMeshTasksEXT-pipelineStatistics-07076). */
void zones_before_mesh_draw(struct command_buffer *buffer)
{
	struct trail *trail = &buffer->trail;

	if (!trail->stock)
		return;
	if (trail->open[QUERY_STATISTICS].store)
		trail_add_step(buffer, STEP_PLAIN);
	trail->missed |= trail->gathers & 1 << QUERY_STATISTICS;
	zones_before_work(buffer, COMMAND_DRAW);
}

/* Before a command that no query of ours may span. */
static void zones_close_queries(struct command_buffer *buffer)
{
	if (buffer->trail.open[QUERY_STATISTICS].store || buffer->trail.open[QUERY_HARDWARE].store)
		trail_add_step(buffer, STEP_PLAIN);
}

void zones_before_secondaries(struct command_buffer *buffer, uint32_t count, const VkCommandBuffer *secondaries)
{
	struct trail *trail = &buffer->trail;

	if (!trail->stock)
		return;
	trail_add_step(buffer, STEP_PLAIN);
	for (uint32_t i = 0; i < count; i++) {
		struct command_buffer *secondary = command_buffer_of(secondaries[i]);
		bool is_known = secondary && secondary->trail.stock;

		trail->is_lost |= !is_known;
		if (is_known)
			trail_add_secondary(trail, &secondary->trail);
		if (is_known && secondary->trail.place == PLACE_UNSURE)
			continue;
		trail->has_work = true;
		/* It may have suspended a pass, or resumed one. */
		if (!is_in_pass(trail))
			trail->place = is_known ? secondary->trail.place : PLACE_UNSURE;
	}
}

void zones_after_secondaries(struct command_buffer *buffer)
{
	/* Their own steps have their counts. */
	if (buffer->trail.stock)
		buffer->trail.counts_before = buffer->counts;
}

static bool admit_zone(struct trail *trail)
{
	bool fits = trail->zones < BUFFER_ZONES_MAX;

	trail->zones += fits;
	trail->dropped_zones += !fits;
	return fits;
}

void zones_open_label(struct command_buffer *buffer, const char *name)
{
	if (!settings_inspection()->zones)
		return;
	if (!admit_zone(&buffer->trail)) {
		buffer->trail.dropped_labels_open++;
		return;
	}

	struct step *step = trail_add_step(buffer, STEP_LABEL);

	if (step)
		step_copy_label(step->label, name);
}

void zones_close_label(struct command_buffer *buffer)
{
	/* Once one is dropped all are, so those are the innermost. */
	if (buffer->trail.dropped_labels_open)
		buffer->trail.dropped_labels_open--;
	else if (settings_inspection()->zones)
		trail_add_step(buffer, STEP_LABEL_END);
}

void zones_before_pass(struct command_buffer *buffer, const struct pass_facts *facts, VkRenderingFlags flags)
{
	struct trail *trail = &buffer->trail;

	if (!(flags & VK_RENDERING_RESUMING_BIT)) {
		trail->place = PLACE_OUTSIDE;
		trail->dropped_pass = !admit_zone(trail);
		if (trail->dropped_pass) {
			zones_close_queries(buffer);
		} else {
			struct step *step = trail_add_step(buffer, STEP_PASS);

			if (step) {
				step->pass = facts->key;
				step->pixels = (uint64_t)facts->key.width * facts->key.height *
				               (facts->views[0] ? facts->views[0] : facts->layers);
			}
		}
		trail_stock_up(buffer);
	}
	note_views(trail, facts);
	trail->suspends = flags & VK_RENDERING_SUSPENDING_BIT;
	trail->has_work = true;
}

void zones_leave_subpass(struct command_buffer *buffer)
{
	zones_close_queries(buffer);
	buffer->trail.subpass++;
	buffer->trail.has_work = true;
}

void zones_before_pass_end(struct command_buffer *buffer)
{
	/* Labels in the gap get no timestamp, and take their time from this step. */
	if (buffer->trail.suspends && !buffer->trail.dropped_pass)
		trail_add_step(buffer, STEP_PLAIN);
	else
		zones_close_queries(buffer);
}

void zones_after_pass(struct command_buffer *buffer)
{
	struct trail *trail = &buffer->trail;

	trail->views = 1;
	trail->place = trail->suspends ? PLACE_SUSPENDED : PLACE_OUTSIDE;
	if (trail->suspends)
		return;
	trail->has_work = true;
	if (!trail->dropped_pass)
		trail_add_step(buffer, STEP_PASS_END);
	trail->dropped_pass = false;
}

void zones_before_query(struct command_buffer *buffer, VkQueryPool pool, uint32_t query)
{
	struct trail *trail = &buffer->trail;

	if (!(trail->gathers & 1 << QUERY_STATISTICS) || handle_notes_get(&trail->stock->harmless_pools, HANDLE_BITS(pool)))
		return;
	if (trail->open[QUERY_STATISTICS].store)
		trail_add_step(buffer, STEP_PLAIN);
	/* Of two that are open at once, either could be the one of statistics. */
	trail->rival.pool = trail->rival.is_open ? VK_NULL_HANDLE : pool;
	trail->rival.query = query;
	trail->rival.is_open = true;
}

void zones_after_query(struct command_buffer *buffer, VkQueryPool pool, uint32_t query)
{
	struct trail *trail = &buffer->trail;

	if (trail->rival.pool == pool && trail->rival.query == query)
		trail->rival.is_open = false;
}

void zones_add_query_pool(const struct device *device, const VkQueryPoolCreateInfo *info, VkQueryPool pool)
{
	if (device->stock && info->queryType != VK_QUERY_TYPE_PIPELINE_STATISTICS)
		handle_notes_set(&device->stock->harmless_pools, HANDLE_BITS(pool), 1);
}

void zones_forget_query_pool(const struct device *device, VkQueryPool pool)
{
	if (device->stock)
		handle_notes_take(&device->stock->harmless_pools, HANDLE_BITS(pool));
}
