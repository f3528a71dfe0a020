/* A game may close its connection to the display between any two calls, and no hook sees that. So the display thread
 * waits only where the driver's wait does not use that connection: never on a Wayland surface, and only on the drivers
 * that device_caps.c names.
 *
 * vkWaitForPresentKHR is exempt from its swapchain's external synchronization, so the game can acquire and present
 * during the wait. Retiring or destroying the swapchain must wait for it, so it is called in short slices.
 *
 * The call reports that a present has ended, and not whether it was seen. A present that was replaced in a mailbox ends
 * no later than its replacement. So of the presents that end together, only the last was shown. */
#include "layer/swapchain/display.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/thread.h"
#include "session/intake/intake.h"

#define SLICE_NS (5 * NS_PER_MS)
/* If the display thread checks later than this, the time of display is unknown and nothing is counted. */
#define LATE_NS (2 * NS_PER_MS)
/* A hidden window's presents may never end. */
#define GIVE_UP_NS NS_PER_S
#define STOP_NS NS_PER_S
/* If the game's wait was shorter than this, its present may have ended long before. */
#define BLOCKED_NS (500 * NS_PER_US)

enum thread_stage {
	THREAD_UNSTARTED,
	THREAD_RUNNING,
	THREAD_STOPPED,
};

static struct {
	_Atomic enum thread_stage stage;
	struct thread_group group;
	/* The thread announces in `held` which swapchain it uses, and only then checks that it is still `offered`. */
	_Atomic(struct swapchain *) offered, held;
	struct eventcount work_wakeup, release_wakeup;
	_Atomic uint32_t release_waiters;
} waiter;

/* Returns the id that the game gave the present, or 0. VkPresentId2KHR has the same members as VkPresentIdKHR. */
static uint64_t given_id(const VkPresentInfoKHR *info, VkStructureType type, uint32_t index)
{
	const VkPresentIdKHR *given = chain_find(info->pNext, type);

	return given && given->pPresentIds ? given->pPresentIds[index] : 0;
}

static uint64_t give_id(struct swapchain *swapchain, VkPresentInfoKHR *ours, struct display_tag *tag)
{
	if (ours->swapchainCount > DISPLAY_SWAPCHAINS_MAX || chain_find(ours->pNext, VK_STRUCTURE_TYPE_PRESENT_ID_KHR))
		return 0;
	for (uint32_t i = 0; i < ours->swapchainCount; i++)
		tag->ids[i] = i == tag->index ? ++swapchain->display.last_id : 0;
	tag->node = (VkPresentIdKHR){ VK_STRUCTURE_TYPE_PRESENT_ID_KHR, ours->pNext, ours->swapchainCount, tag->ids };
	ours->pNext = &tag->node;
	return tag->ids[tag->index];
}

/* Outside FIFO, a Wayland compositor ends a present as soon as it drops it, and XWayland as soon as it has passed it
 * on. Either would pass for a frame that was shown early. */
static bool ends_on_display(const struct swapchain *swapchain)
{
	return swapchain->present_mode == VK_PRESENT_MODE_FIFO_KHR ||
	       (!swapchain->native.wayland.surface && (!swapchain->native.x11 || intake.display.x_server_is_direct));
}

static void tag_swapchain(struct swapchain *swapchain, VkPresentInfoKHR *ours, struct display_tag *tag)
{
	const struct device_caps *caps = &swapchain->device->caps;
	bool may_wait = caps->waits_for_presents && waiter.stage == THREAD_RUNNING && !swapchain->native.wayland.surface;

	tag->at_ns = clock_now_ns();
	/* Culprit gives ids only where the game cannot, so that the two series never mix. */
	tag->id = may_wait && caps->gives_present_ids ? give_id(swapchain, ours, tag)
	                                              : given_id(ours, VK_STRUCTURE_TYPE_PRESENT_ID_KHR, tag->index);
	if (may_wait && tag->id) {
		tag->swapchain = swapchain;
		return;
	}

	uint64_t id = tag->id ? tag->id : given_id(ours, STRUCTURE_TYPE_PRESENT_ID_2, tag->index);
	struct noted_present *noted = &swapchain->display.noted[id % COUNT_OF(swapchain->display.noted)];

	/* Outside FIFO, the game's waits do not reveal which frames were never shown. */
	if (id && swapchain->present_mode == VK_PRESENT_MODE_FIFO_KHR) {
		noted->id = 0;
		noted->at_ns = tag->at_ns;
		noted->id = id;
	}
}

void display_tag_present(struct device *device, VkPresentInfoKHR *ours, struct display_tag *tag)
{
	uint32_t serial = atomic_load_explicit(&intake.display.swapchain, memory_order_relaxed);

	tag->swapchain = NULL;
	for (tag->index = 0; serial && tag->index < ours->swapchainCount; tag->index++) {
		struct swapchain *swapchain = handle_map_find(&device->swapchains, HANDLE_BITS(ours->pSwapchains[tag->index]));

		if (swapchain && swapchain->serial == serial && !swapchain->retired && ends_on_display(swapchain)) {
			tag_swapchain(swapchain, ours, tag);
			return;
		}
	}
}

void display_presented(const struct display_tag *tag, const VkPresentInfoKHR *ours, VkResult result)
{
	if (!tag->swapchain || result < 0)
		return;

	struct display_log *log = &tag->swapchain->display;
	VkPresentModeKHR mode = tag->swapchain->present_mode;
	bool may_replace = mode == VK_PRESENT_MODE_MAILBOX_KHR || mode == PRESENT_MODE_FIFO_LATEST_READY;

	if (!log->handle) {
		log->handle = ours->pSwapchains[tag->index];
		RING_INIT_ON(&log->ring, log->awaited);
	}
	ring_push(&log->ring, &(struct awaited_present){ tag->id, tag->at_ns, may_replace });
	waiter.offered = tag->swapchain;
	eventcount_notify(&waiter.work_wakeup);
}

static void await_release(const struct swapchain *swapchain, int64_t deadline_ns)
{
	waiter.release_waiters++;
	for (uint32_t sequence = eventcount_sequence(&waiter.release_wakeup);
	     swapchain && waiter.held == swapchain && clock_now_ns() < deadline_ns;
	     sequence = eventcount_sequence(&waiter.release_wakeup))
		eventcount_wait(&waiter.release_wakeup, sequence, deadline_ns);
	waiter.release_waiters--;
}

void display_release(struct swapchain *swapchain)
{
	struct swapchain *expected = swapchain;

	atomic_compare_exchange_strong(&waiter.offered, &expected, NULL);
	await_release(swapchain, EVENTCOUNT_FOREVER);
}

static VkResult wait_for(const struct swapchain *swapchain, uint64_t id, int64_t timeout_ns)
{
	const struct device *device = swapchain->device;
	VkResult result = device->vk.WaitForPresentKHR(device->handle, swapchain->display.handle, id, (uint64_t)timeout_ns);

	/* The game meets any other error in its own calls. */
	if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
		LOG_ONCE("some frames have no display timing: the driver ran out of memory");
	return result;
}

static bool is_done(VkResult result)
{
	return result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR;
}

void display_game_waited(struct device *device, VkSwapchainKHR chain, uint64_t id, int64_t start_ns, VkResult result)
{
	struct swapchain *swapchain = id && is_done(result) ? swapchain_hold(device, chain) : NULL;

	if (!swapchain)
		return;

	struct noted_present *noted = &swapchain->display.noted[id % COUNT_OF(swapchain->display.noted)];
	int64_t now_ns = clock_now_ns(), took_ns = now_ns - noted->at_ns;

	if (atomic_compare_exchange_strong(&noted->id, &id, 0) && took_ns < GIVE_UP_NS &&
	    (now_ns - start_ns >= BLOCKED_NS || took_ns <= LATE_NS))
		intake_add_display(&(struct display_totals){ .shown = 1, .sum_ns = took_ns, .max_ns = took_ns });
	swapchain_release(swapchain);
}

/* Called when the oldest present has just ended. Removes it, and all presents that ended with it. */
static void take_ended(struct swapchain *swapchain, int64_t ended_ns, bool is_prompt)
{
	struct ring *ring = &swapchain->display.ring;
	struct display_totals totals = { .shown = 1 };
	struct awaited_present last;

	ring_pop(ring, &last);
	for (const struct awaited_present *next;
	     (next = ring_peek(ring)) && next->at_ns < ended_ns && is_done(wait_for(swapchain, next->id, 0));
	     totals.unshown++)
		ring_pop(ring, &last);
	totals.sum_ns = totals.max_ns = ended_ns - last.at_ns;
	if (is_prompt && (last.may_replace || !totals.unshown))
		intake_add_display(&totals);
}

/* Waits for the oldest present, for one slice at most. Returns false if no present is pending. */
static bool follow(struct swapchain *swapchain)
{
	struct display_log *log = &swapchain->display;
	const struct awaited_present *oldest = ring_peek(&log->ring);

	if (!oldest)
		return false;

	/* The first call has no timeout, since a successful wait does not reveal whether it blocked. */
	int64_t timeout_ns = log->pending_id == oldest->id ? SLICE_NS : 0;
	int64_t pending_ns = timeout_ns ? log->pending_ns : oldest->at_ns;
	VkResult result = wait_for(swapchain, oldest->id, timeout_ns);
	int64_t now_ns = clock_now_ns();

	if (is_done(result)) {
		take_ended(swapchain, now_ns, now_ns - pending_ns <= timeout_ns + LATE_NS);
	} else if (result == VK_TIMEOUT && now_ns - oldest->at_ns < GIVE_UP_NS) {
		log->pending_id = oldest->id;
		log->pending_ns = now_ns;
	} else {
		ring_release(&log->ring);
	}
	return true;
}

static void run_display(__attribute__((unused)) void *context)
{
	thread_wake_promptly();
	while (waiter.stage == THREAD_RUNNING) {
		uint32_t sequence = eventcount_sequence(&waiter.work_wakeup);
		struct swapchain *swapchain = waiter.offered;

		waiter.held = swapchain;

		bool had_work = swapchain && waiter.offered == swapchain && !swapchain->retired &&
		                waiter.stage == THREAD_RUNNING && follow(swapchain);

		waiter.held = NULL;
		if (waiter.release_waiters)
			eventcount_notify(&waiter.release_wakeup);
		if (!had_work)
			eventcount_wait(&waiter.work_wakeup, sequence, EVENTCOUNT_FOREVER);
	}
}

void display_start(void)
{
	enum thread_stage unstarted = THREAD_UNSTARTED;

	if (atomic_compare_exchange_strong(&waiter.stage, &unstarted, THREAD_RUNNING) &&
	    !thread_start(&waiter.group, "culprit-display", run_display, NULL, "display_timing"))
		waiter.stage = THREAD_STOPPED;
}

void display_stop(void)
{
	waiter.stage = THREAD_STOPPED;
	await_release(waiter.held, clock_now_ns() + STOP_NS);
}

void display_forget_thread(void)
{
	waiter.stage = THREAD_UNSTARTED;
	waiter.held = NULL;
}
