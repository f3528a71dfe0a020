/* Lets a game tell Culprit, the performance overlay, what it is doing. Optional, and there is nothing to link.
 *
 * C99 or C++, with GCC or Clang. Any function may be called from any thread at any time. Where the overlay is absent, a
 * call is a load and a branch. Strings are UTF-8, may be NULL, and are copied before the call returns. Until the first
 * Vulkan instance is created the overlay is not loaded, and calls do nothing. */
#ifndef CULPRIT_H
#define CULPRIT_H

#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Ends the current segment and begins one with this name. Each segment gets its own summary. */
static inline void culprit_segment(const char *name);
/* Names the area that has just been loaded. */
static inline void culprit_scene(const char *name);
/* Adds a line to the log. */
static inline void culprit_message(const char *text);

/* A zone is a named span of the calling thread's time. Zones nest; culprit_zone_end closes the innermost one. */
static inline void culprit_zone_begin(const char *name);
static inline void culprit_zone_end(void);
/* Reports work that has just been done. Marks with the same name are added up. */
static inline void culprit_mark(const char *name, int64_t time_ns, uint64_t count, uint64_t bytes);

/* For the leak check, which names what grows: report an object's current size, or a change to a pool. */
static inline void culprit_size(const char *name, uint64_t bytes);
static inline void culprit_alloc(const char *pool, uint64_t bytes);
static inline void culprit_free(const char *pool, uint64_t bytes);

/* Returns the GPU's busy time in the latest timed frame, or a negative value. Calling this turns GPU timing on. */
static inline int64_t culprit_gpu_busy_ns(void);

/* Returns 1 while the option switch.NAME is on, and 0 if it is off or the overlay is absent. An A/B run changes the
 * switch every few seconds, so call this in every frame. */
static inline int culprit_switch(const char *name);

/* Call this after vkCreateInstance, only if the game enables the layer by name. Returns 1 if the overlay is loaded. */
static inline int culprit_connect(void);

/* The rest of this file is the implementation. A game uses none of it directly. */

/* Functions are only ever appended. A caller checks `size` before it uses a function added after version 1. */
struct culprit_table {
	uint32_t size, version;
	void (*segment)(const char *name);
	void (*scene)(const char *name);
	void (*message)(const char *text);
	void (*zone_begin)(const char *name);
	void (*zone_end)(void);
	void (*mark)(const char *name, int64_t time_ns, uint64_t count, uint64_t bytes);
	void (*set_size)(const char *name, uint64_t bytes);
	void (*allocated)(const char *pool, uint64_t bytes);
	void (*freed)(const char *pool, uint64_t bytes);
	int64_t (*gpu_busy_ns)(void);
	int (*switch_is_on)(const char *name);
};

#define CULPRIT_TABLE_VERSION 1u
#define CULPRIT_REQUEST_TYPE 0x43554C50u

/* Passed to the layer's one exported function in place of the loader's structure, which also begins with its type. */
struct culprit_request {
	uint32_t type, version;
	const struct culprit_table *table;
};

/* Shared by all translation units of a program or library. It points to the table, is NULL if the overlay will never be
 * loaded, or holds its own address while that is not known. */
extern __attribute__((weak, visibility("hidden"))) const void *culprit_state;
const void *culprit_state = &culprit_state;

static inline int culprit_detail_is_set(const char *variable)
{
	const char *value = getenv(variable);

	return value && *value;
}

/* Never loads the layer; only the Vulkan loader does. */
static inline const struct culprit_table *culprit_detail_ask_layer(void)
{
	struct culprit_request request = { CULPRIT_REQUEST_TYPE, CULPRIT_TABLE_VERSION, NULL };
	void *library = dlopen("libVkLayer_culprit.so", RTLD_LAZY | RTLD_NOLOAD);
	void *symbol = library ? dlsym(library, "vkNegotiateLoaderLayerInterfaceVersion") : NULL;
	int (*negotiate)(struct culprit_request *);

	__builtin_memcpy(&negotiate, &symbol, sizeof(symbol));
	if (negotiate)
		negotiate(&request);
	else
		dlerror();
	if (library)
		dlclose(library);
	return request.table;
}

static inline const struct culprit_table *culprit_detail_search(void)
{
	/* Guards against recursion: dlopen allocates, and the game's allocator may call this header. */
	static __thread int searching;
	const struct culprit_table *table = NULL;
	const void *unknown = &culprit_state;
	int kept_errno = errno, may_come = 0;

	if (searching)
		return NULL;
	searching = 1;
	if (!culprit_detail_is_set("DISABLE_CULPRIT")) {
		table = culprit_detail_ask_layer();
		may_come = culprit_detail_is_set("CULPRIT") || culprit_detail_is_set("VK_INSTANCE_LAYERS") ||
		           culprit_detail_is_set("VK_LOADER_LAYERS_ENABLE");
	}
	if (table)
		__atomic_store_n(&culprit_state, table, __ATOMIC_RELEASE);
	else if (!may_come)
		__atomic_compare_exchange_n(&culprit_state, &unknown, table, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
	searching = 0;
	errno = kept_errno;
	return table;
}

/* A search for the layer takes microseconds. After 1024 failures, only one frequent call in 1024 searches again. */
static inline const struct culprit_table *culprit_detail_table(int is_frequent)
{
	static unsigned tries;
	const void *state = __atomic_load_n(&culprit_state, __ATOMIC_ACQUIRE);
	const struct culprit_table *table;

	if (__builtin_expect(!state, 1))
		return NULL;
	if (state == &culprit_state) {
		unsigned tried = __atomic_fetch_add(&tries, 1, __ATOMIC_RELAXED);

		return is_frequent && tried >= 1024 && tried % 1024 ? NULL : culprit_detail_search();
	}
	__builtin_memcpy(&table, &state, sizeof(state));
	return table;
}

#define CULPRIT_DETAIL_CALL(is_frequent, call) \
	do { \
		const struct culprit_table *table = culprit_detail_table(is_frequent); \
		if (table) \
			table->call; \
	} while (0)

static inline void culprit_segment(const char *name)
{
	CULPRIT_DETAIL_CALL(0, segment(name));
}

static inline void culprit_scene(const char *name)
{
	CULPRIT_DETAIL_CALL(0, scene(name));
}

static inline void culprit_message(const char *text)
{
	CULPRIT_DETAIL_CALL(0, message(text));
}

static inline void culprit_zone_begin(const char *name)
{
	CULPRIT_DETAIL_CALL(1, zone_begin(name));
}

static inline void culprit_zone_end(void)
{
	CULPRIT_DETAIL_CALL(1, zone_end());
}

static inline void culprit_mark(const char *name, int64_t time_ns, uint64_t count, uint64_t bytes)
{
	CULPRIT_DETAIL_CALL(1, mark(name, time_ns, count, bytes));
}

static inline void culprit_size(const char *name, uint64_t bytes)
{
	CULPRIT_DETAIL_CALL(1, set_size(name, bytes));
}

/* These two never search for the layer: a search allocates, and they may be called under the allocator's lock. */
static inline void culprit_alloc(const char *pool, uint64_t bytes)
{
	if (__atomic_load_n(&culprit_state, __ATOMIC_RELAXED) != &culprit_state)
		CULPRIT_DETAIL_CALL(1, allocated(pool, bytes));
}

static inline void culprit_free(const char *pool, uint64_t bytes)
{
	if (__atomic_load_n(&culprit_state, __ATOMIC_RELAXED) != &culprit_state)
		CULPRIT_DETAIL_CALL(1, freed(pool, bytes));
}

static inline int64_t culprit_gpu_busy_ns(void)
{
	const struct culprit_table *table = culprit_detail_table(1);

	return table ? table->gpu_busy_ns() : -1;
}

static inline int culprit_switch(const char *name)
{
	const struct culprit_table *table = culprit_detail_table(1);

	return table && table->size > offsetof(struct culprit_table, switch_is_on) && table->switch_is_on(name);
}

static inline int culprit_connect(void)
{
	return culprit_detail_search() != NULL;
}

#undef CULPRIT_DETAIL_CALL

#ifdef __cplusplus
}
#endif

#endif
