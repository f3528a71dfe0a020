#include "cli/model/advice.h"

#include "base/units.h"
#include "recording/words.h"

static const struct advice advices[CAUSE_COUNT] = {
	[CAUSE_PIPELINE] = {
		"These should thin out as the shader cache fills, so keep it on and large enough, and let Steam pre-cache "
		"shaders. Under DXVK, a driver with graphics pipeline libraries avoids most of them.",
		"Create pipelines while loading or on a worker that no frame waits for, and save a VkPipelineCache between "
		"runs. Pipeline libraries and dynamic state cut the number of variants.",
	},
	[CAUSE_RESOURCE] = {
		"Lower the texture quality and close other programs that use the GPU: allocation is slowest when video memory "
		"is nearly full.",
		"Carve resources out of a few large allocations, keep memory mapped, and reuse buffers, images and descriptor "
		"pools. Spread streaming over several frames, and free off the frame's path.",
	},
	[CAUSE_GPU] = {
		"If the time went on the driver's own thread, it was probably compiling shaders at first use, which fades as "
		"its cache fills. Otherwise lower the resolution or the costliest effects, and check that video memory is not full.",
		"Draw once with each new pipeline while loading, and split big uploads or one-off passes over several frames. "
		"Avoid waiting for idle, or for results of the frame just submitted.",
	},
	[CAUSE_SUBMIT] = {
		"Try a newer driver. If video memory is nearly full, lower the texture quality, since the kernel may move "
		"memory about during a submit.",
		"Gather command buffers into fewer submits, keep the number of allocations small, and stay within the memory "
		"budget. A thread of its own for submits hides the rest.",
	},
	[CAUSE_PRESENT] = {
		"Play full screen so that the compositor can step aside, and try variable refresh or another vsync setting. "
		"A hidden or minimised window is often slowed on purpose.",
		"Ask for one more swapchain image, acquire as late as possible, and offer mailbox or relaxed FIFO, so that a "
		"missed refresh costs less.",
	},
	[CAUSE_SWAPCHAIN] = {
		"This is normal when the window is resized or a display setting changes. If it comes unprovoked, try "
		"borderless full screen at the desktop's resolution.",
		"Rebuild only when the surface has really changed, not on every VK_SUBOPTIMAL_KHR. Pass oldSwapchain, and "
		"retire the old one without waiting for the device to idle.",
	},
	[CAUSE_PACING] = {
		"Culprit's frame limiter held these frames back. Raise the limit, or turn it off.",
		"Turn the limiter off while measuring. It is no fault of the game's.",
	},
	[CAUSE_CPU] = {
		"Lower what loads the processor, such as view distance, crowds and physics, and try without mods. Use a "
		"performance power profile, and check for overheating.",
		"Garbage collection, spawning and decompression are common culprits. "
		"Give such work a budget per frame, or move it to a worker.",
	},
	[CAUSE_FILE] = {
		"If the data came from the disk or waited for a sync, put the game on an SSD, pause downloads and backups, and "
		"leave some RAM free for the file cache. A faster disk does not help reads from the page cache.",
		"Read ahead on a thread that no frame waits for, and touch mapped files there first. Write saves and logs in "
		"the background, and never fsync within a frame.",
	},
	[CAUSE_PAGING] = {
		"If there were major faults, close programs that hold much memory, so that the game is not swapped out; zram is "
		"far quicker than swap on a disk. Other faults come from how the game uses memory, which only its developer can mend.",
		"Reuse large buffers instead of allocating and freeing them, since every fresh page faults when first "
		"touched. Touch new memory while loading or on a worker.",
	},
	[CAUSE_LOCK] = {
		"Close busy programs, which can delay the thread that holds the lock. Otherwise only the developer can mend "
		"this: send them the recording.",
		"See what the holder was doing, and move file access, compiles and allocation out from under the lock. Let "
		"frame threads try the lock, or take work from a queue.",
	},
	[CAUSE_SLEEP] = {
		"Try the game with its own frame cap, power saving and background throttling turned off.",
		"Replace sleeping and polling with a wait that ends when the work is ready. A frame limiter should sleep to a "
		"deadline, not for a fixed time.",
	},
	[CAUSE_HANDOFF] = {
		"What the game waited for was not seen. It may be another process, such as the display server or the sound "
		"server, a device, or a timeout of its own. Try without other overlays. Under Wine it may be wineserver, which "
		"opens the game's files and, without ntsync or fsync, handles its locks.",
		"Find what the named thread waits for, with a scheduler trace (perf sched) or a debugger. Keep round trips to "
		"other processes out of the frame.",
	},
	[CAUSE_PREEMPTED] = {
		"If another process had the processor, close or renice browsers, updaters, encoders and builds while you play. "
		"If the game's own threads had it, let it use all cores, or lower the settings that keep its workers busy.",
		"Size thread pools to leave cores for the frame threads, lower the priority of background workers, and do not "
		"spin while waiting or pin busy threads to one core.",
	},
	[CAUSE_STOPPED] = {
		"The game was paused from outside, by Ctrl-Z or by suspending the machine. There is nothing to mend.",
		"A debugger or SIGSTOP does this. These frames are left out of all statistics.",
	},
	[CAUSE_OVERLAY] = {
		"Culprit itself held these frames up. Set mode=off and gpu_timing=off, which still records, and please report "
		"it with this recording.",
		"It is no fault of the game's. Measure with mode=off, gpu_timing=off and trace=off.",
	},
	[CAUSE_UNATTRIBUTED] = {
		"No one cause explains these frames. See whether they remain with other programs closed and a performance "
		"power profile.",
		"Read these frames' parts and work marks for several things that grew together. A system-wide trace (perf "
		"sched) shows what cannot be seen from inside the process.",
	},
};

const struct advice *advice_for(enum cause cause)
{
	return &advices[cause];
}

static const char *periodic_hint(enum cause cause)
{
	switch (cause) {
	case CAUSE_FILE:
		return "Look for an autosave, or a log that is flushed on a timer.";
	case CAUSE_CPU:
	case CAUSE_PAGING:
		return "Look for garbage collection, or another task on a timer.";
	case CAUSE_PREEMPTED:
		return "Look for a program that wakes on a timer, such as a system monitor.";
	case CAUSE_PRESENT:
		return "Look for a frame cap that is close to the refresh rate but not equal to it.";
	default:
		return "Look for something that runs on a timer.";
	}
}

static const char *fading_hint(enum cause cause)
{
	switch (cause) {
	case CAUSE_PIPELINE:
		return "That is how a shader cache warms: a second run should be smoother.";
	case CAUSE_FILE:
		return "That is how the file cache warms: a second run should be smoother.";
	default:
		return "A cache may be warming, or the game was still loading.";
	}
}

void advice_add_pattern(struct text *text, const struct pattern *pattern)
{
	if (pattern->kind == PATTERN_PERIODIC) {
		text_add(text, "These stutters recur every ");
		if (pattern->periodic.period_ns < 100 * NS_PER_S)
			text_add_duration(text, pattern->periodic.period_ns);
		else
			words_add_span(text, pattern->periodic.period_ns);
		text_add(text, ": ");
		text_add_counted(text, pattern->periodic.count, "time");
		text_add(text, " in ");
		words_add_span(text, pattern->periodic.last_ns - pattern->periodic.first_ns);
		text_format(text, ". %s", periodic_hint(pattern->cause));
		return;
	}
	text_add(text, "These stutters fade: they cost ");
	text_add_duration(text, pattern->fading.early_lost_ns);
	text_add(text, " in the first third of the run and ");
	if (pattern->fading.late_lost_ns > 0)
		text_add_duration(text, pattern->fading.late_lost_ns);
	else
		text_add(text, "nothing");
	text_format(text, " in the last. %s", fading_hint(pattern->cause));
}
