/* Hazards for an unwinder: code that comes and goes, and stacks that are not what they should be. */
#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "tests/game/hot/hot.h"

#define BURST_NS (6 * NS_PER_MS)
#define PLUGIN_NS (20 * NS_PER_MS)
#define BURST_STEPS 4000000
#define SMASHED_WORDS 32
/* Too little for a signal's frame on a processor with wide registers. */
#define COROUTINE_STACK_BYTES 3072

typedef uint32_t plugin_work(int64_t ns);

NAMED static void call_first_plugin(plugin_work *work)
{
	sink += work(PLUGIN_NS);
}

NAMED static void call_other_plugin(plugin_work *work)
{
	sink ^= work(PLUGIN_NS);
}

void load_plugins(struct hazard_counts *counts)
{
	static const void *last_address;
	bool is_first = counts->rounds % 2 == 0;
	void *library = dlopen(is_first ? "$ORIGIN/libfirst_plugin.so" : "$ORIGIN/libother_plugin.so", RTLD_NOW);

	require(library, "load a plugin");

	void *address = dlsym(library, is_first ? "first_plugin_work" : "other_plugin_work");
	require(address, "find a plugin's function");
	counts->events += address == last_address;
	last_address = address;
	(is_first ? call_first_plugin : call_other_plugin)((plugin_work *)address);
	dlclose(library);
}

/* This function refers to nothing outside itself, so a copy of it runs at any address. */
NAMED __attribute__((section("hot_template"), no_stack_protector)) static uint32_t template(uint32_t state)
{
	for (int i = 0; i < BURST_STEPS; i++)
		STIR(state, 13);
	return state;
}

extern const char template_start[] __asm__("__start_hot_template");
extern const char template_end[] __asm__("__stop_hot_template");

NAMED void run_generated_code(struct hazard_counts *counts)
{
	static uint32_t expected;
	size_t bytes = (uintptr_t)template_end - (uintptr_t)template_start;
	char *code = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (counts->rounds == 0)
		expected = template(1);
	require(code != MAP_FAILED, "map memory for code");
	memcpy(code, template_start, bytes);
	__builtin___clear_cache(code, code + bytes);
	require(mprotect(code, bytes, PROT_READ | PROT_EXEC) == 0, "make memory executable");
	counts->harms += ((uint32_t(*)(uint32_t))code)(1) != expected;
	munmap(code, bytes);
}

/* Overwrites its own return address and its caller's frame while it works. */
NAMED static void work_on_smashed_stack(uintptr_t rubbish)
{
	volatile uintptr_t *words = (uintptr_t *)__builtin_dwarf_cfa() - 1;
	uintptr_t kept[SMASHED_WORDS];

	for (size_t i = 0; i < SMASHED_WORDS; i++) {
		kept[i] = words[i];
		words[i] = rubbish;
	}
	burn(BURST_NS);
	for (size_t i = 0; i < SMASHED_WORDS; i++)
		words[i] = kept[i];
}

NAMED void corrupt_the_stack(struct hazard_counts *counts)
{
	uintptr_t room[2 * SMASHED_WORDS];
	/* False return addresses: code, a cycle, the stack itself, and both ends of memory. */
	uintptr_t rubbish[] = { 0, (uintptr_t) template + 1, (uintptr_t)room, 0, UINTPTR_MAX };

	memcpy(&rubbish[0], SECRET, sizeof(rubbish[0]));
	work_on_smashed_stack(rubbish[counts->rounds % COUNT_OF(rubbish)]);
	__asm__ volatile("" : : "r"(room) : "memory");
}

/* Uses the stack pointer as one more register, as hand-written inner loops have done. */
NAMED void lose_the_stack(struct hazard_counts *counts)
{
#ifdef __x86_64__
	static const uintptr_t nowhere[] = { 0, 0x1008, UINT64_C(0xdeadbeefdeadbeef), UINTPTR_MAX };
	uintptr_t kept, steps = 3 * BURST_STEPS;

	__asm__ volatile("mov %%rsp, %0; mov %2, %%rsp; 1: dec %1; jnz 1b; mov %0, %%rsp"
	                 : "=&r"(kept), "+&r"(steps)
	                 : "r"(nowhere[counts->rounds % COUNT_OF(nowhere)])
	                 : "cc");
	counts->events++;
#else
	(void)counts;
#endif
}

NAMED static void coroutine(void)
{
	burn(BURST_NS);
	NO_TAIL_CALL();
}

/* The coroutine's stack ends at a guard page. */
void run_coroutine(struct hazard_counts *counts)
{
	size_t page = sysconf(_SC_PAGESIZE), bytes = MAX(page, COROUTINE_STACK_BYTES);
	char *memory = mmap(NULL, bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ucontext_t caller, callee;

	require(memory != MAP_FAILED && mprotect(memory + page, bytes, PROT_READ | PROT_WRITE) == 0, "map a stack");
	getcontext(&callee);
	callee.uc_stack = (stack_t){ .ss_sp = memory + page, .ss_size = COROUTINE_STACK_BYTES };
	callee.uc_link = &caller;
	makecontext(&callee, coroutine, 0);
	counts->harms += swapcontext(&caller, &callee) != 0;
	munmap(memory, bytes + 2 * page);
}
