/* The linker's --wrap redirects only the layer's own allocations here. meson.build lists the wrapped functions. */
#include "session/oom_report.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/units.h"

/* How long the code whose allocation failed has to log a more specific line. */
#define GRACE_NS (50 * NS_PER_MS)

static _Atomic int64_t failed_at_ns;
static _Atomic uint32_t lines_before;

static void note_failure(void)
{
	if (failed_at_ns)
		return;
	lines_before = log_count();
	failed_at_ns = clock_now_ns();
}

bool oom_report_is_pending(void)
{
	return failed_at_ns != 0;
}

/* Runs last at exit, since ending the recording allocates too. */
__attribute__((destructor(101))) static void log_now(void)
{
	if (failed_at_ns && lines_before == log_count())
		LOG_ONCE("some figures may be missing: out of memory");
	failed_at_ns = 0;
}

void oom_report_log(void)
{
	if (failed_at_ns && clock_now_ns() - failed_at_ns >= GRACE_NS)
		log_now();
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WATCH(type, name, has_failed, parameters, arguments) \
	type real_##name parameters __asm__("__real_" #name); \
	type watch_##name parameters __asm__("__wrap_" #name); \
\
	__attribute__((used)) type watch_##name parameters \
	{ \
		type result = real_##name arguments; \
\
		if (has_failed) \
			note_failure(); \
		return result; \
	}
#define GOT_NOTHING (!result && errno == ENOMEM)

/* clang-format off */
WATCH(void *, malloc, GOT_NOTHING, (size_t bytes), (bytes))
WATCH(void *, calloc, GOT_NOTHING, (size_t count, size_t bytes), (count, bytes))
WATCH(void *, realloc, GOT_NOTHING, (void *old, size_t bytes), (old, bytes))
WATCH(void *, reallocarray, GOT_NOTHING, (void *old, size_t count, size_t bytes), (old, count, bytes))
WATCH(char *, strdup, GOT_NOTHING, (const char *text), (text))
WATCH(char *, realpath, GOT_NOTHING, (const char *path, char *resolved), (path, resolved))
WATCH(FILE *, fopen64, GOT_NOTHING, (const char *path, const char *mode), (path, mode))
WATCH(DIR *, opendir, GOT_NOTHING, (const char *path), (path))
WATCH(DIR *, fdopendir, GOT_NOTHING, (int descriptor), (descriptor))
WATCH(void *, mmap64, result == MAP_FAILED && errno == ENOMEM,
      (void *at, size_t bytes, int protection, int flags, int descriptor, off64_t offset),
      (at, bytes, protection, flags, descriptor, offset))
WATCH(int, pthread_key_create, result != 0, (pthread_key_t *key, void (*destroy)(void *)), (key, destroy))
WATCH(int, pthread_setspecific, result != 0, (pthread_key_t key, const void *value), (key, value))
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */
