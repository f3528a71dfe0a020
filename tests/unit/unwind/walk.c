#include <alloca.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "base/macros.h"
#include "os/unwind/machine.h"
#include "tests/unit/unit.h"
#include "tests/unit/unwind/framed.h"
#include "tests/unit/unwind/shot.h"

static volatile size_t some_bytes = 200;

KEPT static void inner(void)
{
	shot_take();
	AFTER_CALL();
}

KEPT static void outer(void)
{
	inner();
	AFTER_CALL();
}

KEPT static void with_alloca(void)
{
	volatile char *room = alloca(some_bytes);

	room[0] = 0;
	outer();
	room[1] = room[0];
}

/* With alloca too, GCC describes the frame by expressions. */
KEPT static void realigned(void)
{
	_Alignas(64) volatile char aligned[64];
	volatile char *room = alloca(some_bytes);

	room[0] = aligned[0] = 0;
	outer();
	room[1] = aligned[0];
}

KEPT static void recurse(int depth)
{
	if (depth)
		recurse(depth - 1);
	else
		shot_take();
	AFTER_CALL();
}

static size_t depth_of(const struct stack_node *node)
{
	size_t depth = node != NULL;

	for (; node && node->caller; node = &shot_table.nodes[node->caller])
		depth++;
	return depth;
}

TEST(code_without_frame_pointers_unwinds_to_the_start)
{
	outer();
	assert_true(shot_begins("inner outer code_without_frame_pointers_unwinds_to_the_start "));
	assert_true(shot_reaches_start());
	assert_ptr_equal(shot_unwind(), shot_unwind());

	const struct stack_node *node = &shot_table.nodes[shot_unwind()->caller];
	Dl_info program;

	assert_true(dladdr(&shot, &program));
	assert_int_equal(node->function + (uintptr_t)program.dli_fbase, (uintptr_t)inner);
	assert_non_null(strstr(shot_table.modules[node->module].path, "/test_unwind_walk"));
}

TEST(frames_of_changing_size_unwind)
{
	with_alloca();
	assert_true(shot_begins("inner outer with_alloca frames_of_changing_size_unwind "));
	realigned();
	assert_true(shot_begins("inner outer realigned frames_of_changing_size_unwind "));
	assert_true(shot_reaches_start());
}

static void on_signal(int number)
{
	(void)number;
	outer();
}

TEST(a_signal_handler_s_stack_goes_on_into_what_it_interrupted)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL);
	raise(SIGUSR1);
	assert_true(shot_begins("inner outer "));
	assert_non_null(strstr(shot_names(), " a_signal_handler_s_stack_goes_on_into_what_it_interrupted "));
	assert_true(shot_reaches_start());
}

TEST(a_deep_stack_keeps_its_inner_frames)
{
	recurse(2 * STACK_DEPTH_MAX);
	assert_int_equal(depth_of(shot_unwind()), STACK_DEPTH_MAX);
	assert_true(shot_begins("recurse recurse "));
}

/* At a function's first instruction, with only pc and sp known, and the return address of an earlier shot on top. */
static void stop_at_entry_of(uintptr_t function)
{
	const struct stack_node *caller = &shot_table.nodes[shot_unwind()->caller];
	uintptr_t wanted = caller->address + 1 + ((uintptr_t)shot_take - shot_unwind()->function);
	const unsigned char *slot = memmem(shot.stack, shot.stack_bytes, &wanted, sizeof(wanted));

	assert_non_null(slot);
	shot.sp += slot - shot.stack;
	shot.stack_bytes -= slot - shot.stack;
	shot.stack = slot;
	shot.pc = function;
	shot.known_registers = 0;
}

TEST(the_vdso_has_names_and_callers)
{
	void *vdso = dlopen(WORD_BYTES == 8 ? "linux-vdso.so.1" : "linux-gate.so.1", RTLD_NOW | RTLD_NOLOAD);

	if (!vdso)
		skip();
	outer();
	stop_at_entry_of((uintptr_t)dlsym(vdso, "__vdso_time"));
	assert_string_equal(shot_unwind()->name, WORD_BYTES == 8 ? "time" : "__vdso_time");
	assert_string_equal(shot_table.modules[shot_unwind()->module].path, "[vdso]");
	assert_true(shot_begins("inner outer "));
}

#ifdef __x86_64__
TEST(a_stub_of_the_plt_has_its_caller)
{
	uintptr_t stub;

	__asm__("lea getppid@PLT(%%rip), %0" : "=r"(stub));
	outer();
	stop_at_entry_of(stub);
	assert_true(shot_begins("inner outer "));
}

TEST(a_blocked_thread_s_frame_pointer_is_found_in_a_frame_of_fixed_size)
{
	framed_call(shot_take);
	stop_at_entry_of((uintptr_t)inner);
	assert_true(shot_begins("framed_inner framed_call a_blocked_thread_s_frame_pointer_is_found"));
	assert_true(shot_reaches_start());
}

TEST(a_blocked_thread_s_stack_ends_at_a_frame_of_unknown_size)
{
	with_alloca();
	stop_at_entry_of((uintptr_t)inner);
	assert_string_equal(shot_names(), "inner outer with_alloca ");
}

KEPT static void run_generated(const unsigned char *code, size_t bytes)
{
	void *page = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_ptr_not_equal(page, MAP_FAILED);
	/* A call is recognised by the bytes before its end. */
	memcpy((char *)page + 16, code, bytes);
	assert_int_equal(mprotect(page, bytes, PROT_READ | PROT_EXEC), 0);
	((void (*)(void (*)(void)))((char *)page + 16))(inner);
	AFTER_CALL();
}

TEST(generated_code_is_passed_by_its_frame_pointer)
{
	/* push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret */
	static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xE5, 0xFF, 0xD7, 0x5D, 0xC3 };

	run_generated(code, sizeof(code));
	assert_true(shot_begins("inner " CODE_IN_NO_FILE " run_generated "));
	assert_true(shot_reaches_start());
}

static void run_generated_without_frame(void)
{
	/* push %rax; call *%rdi; pop %rax; ret */
	static const unsigned char code[] = { 0x50, 0xFF, 0xD7, 0x58, 0xC3 };

	run_generated(code, sizeof(code));
}

TEST(an_outer_function_s_frame_pointer_gives_generated_code_no_caller)
{
	framed_call(run_generated_without_frame);
	assert_string_equal(shot_names(), "inner " CODE_IN_NO_FILE " ");
}
#endif

TEST(a_stack_cut_anywhere_gives_the_start_of_the_whole)
{
	framed_call(realigned);

	char *whole = strdup(shot_names());

	while (shot.stack_bytes--)
		assert_memory_equal(shot_names(), whole, strlen(shot_names()));
	free(whole);
}

TEST(garbage_ends_the_walk_without_harm)
{
	static uintptr_t real[sizeof(shot_stack) / sizeof(uintptr_t)];
	unsigned seed = 6;
	size_t walked = 0;

	framed_call(realigned);
	memcpy(real, shot_stack, sizeof(real));

	const struct snapshot whole = shot;
	const uintptr_t near[] = { shot.sp, shot.pc, (uintptr_t)qsort, getauxval(AT_SYSINFO_EHDR), 0 };
	size_t words = MIN(whole.stack_bytes / sizeof(uintptr_t), 200);

	for (int round = 0; round < 20000; round++) {
		uintptr_t *parts[] = { &shot.pc, &shot.sp, &shot.registers[REGISTER_FP] };

		shot = whole;
		memcpy(shot_stack, real, words * sizeof(uintptr_t));
		for (int changes = rand_r(&seed) % 40; changes >= 0; changes--) {
			size_t at = rand_r(&seed) % (words + 12);
			uintptr_t value = rand_r(&seed) % 2 ? real[rand_r(&seed) % words]
			                                    : near[rand_r(&seed) % COUNT_OF(near)] + rand_r(&seed) % 8192 - 4096;

			memcpy(at < words ? (void *)(shot_stack + at * sizeof(value)) : parts[at % 3], &value, sizeof(value));
		}
		shot.known_registers &= round % 2 ? ~0u : 0;
		assert_in_range(depth_of(shot_unwind()), 0, STACK_DEPTH_MAX);
		walked += depth_of(shot_unwind()) > 1;
	}
	assert_in_range(walked, 5000, 19000);
}

TEST(a_full_table_keeps_old_stacks_and_the_innermost_frames_of_new_ones)
{
	static struct stack_table table;
	struct stacks *stacks = stacks_create(&table, 16);
	struct stack_node leaf = { .address = 1 };
	const struct stack_node root = { .address = 100 }, *frames[] = { &leaf, &root };
	uint32_t first = stacks_add(stacks, frames, 2);

	for (leaf.address = 2; leaf.address <= 13; leaf.address++)
		assert_int_not_equal(table.nodes[stacks_add(stacks, frames, 2)].caller, 0);
	for (; leaf.address <= 15; leaf.address++) {
		const struct stack_node *node = &table.nodes[stacks_add(stacks, frames, 2)];

		assert_int_equal(node->address, leaf.address);
		assert_int_equal(node->caller, 0);
	}
	assert_int_equal(stacks_add(stacks, frames, 2), 0);
	leaf.address = 1;
	assert_int_equal(stacks_add(stacks, frames, 2), first);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(code_without_frame_pointers_unwinds_to_the_start),
		cmocka_unit_test(frames_of_changing_size_unwind),
		cmocka_unit_test(a_signal_handler_s_stack_goes_on_into_what_it_interrupted),
		cmocka_unit_test(a_deep_stack_keeps_its_inner_frames),
		cmocka_unit_test(the_vdso_has_names_and_callers),
#ifdef __x86_64__
		cmocka_unit_test(a_stub_of_the_plt_has_its_caller),
		cmocka_unit_test(a_blocked_thread_s_frame_pointer_is_found_in_a_frame_of_fixed_size),
		cmocka_unit_test(a_blocked_thread_s_stack_ends_at_a_frame_of_unknown_size),
		cmocka_unit_test(generated_code_is_passed_by_its_frame_pointer),
		cmocka_unit_test(an_outer_function_s_frame_pointer_gives_generated_code_no_caller),
#endif
		cmocka_unit_test(a_stack_cut_anywhere_gives_the_start_of_the_whole),
		cmocka_unit_test(garbage_ends_the_walk_without_harm),
		cmocka_unit_test(a_full_table_keeps_old_stacks_and_the_innermost_frames_of_new_ones),
	};
	int failed = cmocka_run_group_tests(tests, shot_set_up, shot_tear_down);

	AFTER_CALL();
	return failed;
}
