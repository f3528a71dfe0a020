#include "session/session.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "layer/cmdbuf/pass_objects.h"
#include "layer/swapchain/display.h"
#include "os/process.h"
#include "session/analyzer/affinity_keeper.h"
#include "session/analyzer/analyzer.h"
#include "session/intake/calls.h"
#include "session/settings.h"
#include "session/workers/control_worker.h"
#include "session/workers/keys.h"
#include "session/workers/painter.h"
#include "session/workers/sensor_worker.h"
#include "session/writer/png_worker.h"
#include "session/writer/writer.h"

#define ASK_TIMEOUT_NS NS_PER_S
#define PICTURE_TIMEOUT_NS (5 * NS_PER_S)

enum stage {
	STAGE_UNUSABLE,
	STAGE_PREPARED,
	STAGE_OPEN,
	STAGE_RUNNING,
	STAGE_OVER,
};

static _Atomic enum stage stage;
static struct run_info run;
/* Read once on the game's thread, since getenv is not safe beside a setenv. */
static char *notify_path;
static cpu_set_t processors;

static bool advance(enum stage from, enum stage to)
{
	return atomic_compare_exchange_strong(&stage, &from, to);
}

static char *copy_variable(const char *name)
{
	const char *value = secure_getenv(name);

	return value && *value ? strdup(value) : NULL;
}

/* The child has our state and none of our threads, one of which may have held a lock. */
static void on_fork_in_child(void)
{
	if (stage > STAGE_PREPARED)
		stage = STAGE_OVER;
	calls_enable(false);
	display_forget_thread();
	devices_lock = swapchains_lock = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
}

/* Our static tables are large and mostly untouched. Where the kernel gives huge pages unasked, each would cost 2 MiB.
 */
static void keep_tables_sparse(void)
{
	/* The linker's names. NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
	extern __attribute__((visibility("hidden"))) char __bss_start[], _end[];
	char *first_page = __bss_start + (-(uintptr_t)__bss_start & ((uintptr_t)getpagesize() - 1));

	madvise(first_page, (uintptr_t)_end - (uintptr_t)first_page, MADV_NOHUGEPAGE);
}

static void prepare(void)
{
	keep_tables_sparse();
	process_game_name(run.game, sizeof(run.game));
	if (!calls_init() || !settings_load(run.game) || pthread_atfork(NULL, NULL, on_fork_in_child) != 0) {
		log_problem("the overlay is off: out of memory or of thread keys");
		return;
	}
	notify_path = copy_variable(RECORDING_NOTIFY_VARIABLE);
	if (settings_inspection()->zones || settings_inspection()->counters)
		pass_objects_enable();
	keys_prepare();
	control_worker_prepare();
	sensor_worker_prepare();
	affinity_keeper_prepare();
	sched_getaffinity(getpid(), sizeof(processors), &processors);
	stage = STAGE_PREPARED;
}

bool session_prepare(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, prepare);
	return stage != STAGE_UNUSABLE && stage != STAGE_OVER;
}

/* The game pays for starting one thread, which starts the others. */
static void run_first_thread(void)
{
	/* A thread inherits its maker's place and priority, and games pin and boost the one that presents. */
	sched_setaffinity(0, sizeof(processors), &processors);
	sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ 0 });
	writer_start(&run, notify_path);
	painter_start();
	if (settings_may_time_display())
		display_start();
	keys_start();
	control_worker_start(&run);
	analyzer_run();
	calls_enable(false);
}

/* Handlers run last first, and this one is added again and again, so it comes before those with which the game and the
 * driver take themselves apart, but for the newest. Other threads may still be drawing, and would crash if we kept the
 * process alive after that. So it also frees nothing. */
static void on_exit_of_game(void)
{
	static atomic_flag has_run = ATOMIC_FLAG_INIT;

	if (run.pid != getpid() || atomic_flag_test_and_set(&has_run))
		return;
	display_stop();
	painter_stop();
	session_ask(REQUEST_EXIT);
	png_worker_drain(clock_now_ns() + PICTURE_TIMEOUT_NS);
	control_worker_withdraw();
}

void session_open(void)
{
	if (advance(STAGE_PREPARED, STAGE_OPEN))
		calls_enable(true);
}

void session_go_first_at_exit(void)
{
	atexit(on_exit_of_game);
}

void session_start(const struct device *device)
{
	if (!advance(STAGE_OPEN, STAGE_RUNNING))
		return;
	TEXT_COPY_PLAIN(run.app, device->instance->app);
	TEXT_COPY_PLAIN(run.engine, device->instance->engine);
	TEXT_COPY_PLAIN(run.gpu, device->caps.properties.deviceName);
	TEXT_COPY_PLAIN(run.driver, device->caps.driver);
	run.pid = getpid();
	run.started = time(NULL);
	session_go_first_at_exit();
	if (!thread_start("culprit-analyze", run_first_thread, "the overlay")) {
		stage = STAGE_OVER;
		calls_enable(false);
	}
}

void session_ask(enum request request)
{
	if (request == REQUEST_EXIT ? advance(STAGE_RUNNING, STAGE_OVER) : stage == STAGE_RUNNING)
		writer_await(analyzer_ask(request), clock_now_ns() + ASK_TIMEOUT_NS);
}

static void on_crash(const struct crash *crash)
{
	if (stage == STAGE_RUNNING)
		writer_await(analyzer_tell_of_crash(crash), clock_now_ns() + ASK_TIMEOUT_NS);
}

void session_handle_crashes(bool handles)
{
	if (handles)
		crash_install(on_crash);
	else
		crash_uninstall();
}
