#include "os/threads/blocked_stack.h"

#include "base/clock.h"
#include "base/macros.h"
#include "os/threads/proc_text.h"

/* The DWARF numbers of the registers that carry a system call's arguments. */
#if defined(__x86_64__)
static const uint8_t argument_registers[] = { 5, 4, 1, 10, 8, 9 };
#elif defined(__i386__)
/* The sixth is in the frame pointer, which the way into the kernel may have put to another use. */
static const uint8_t argument_registers[] = { 3, 1, 2, 6, 7 };
#endif

bool blocked_stack_copy(struct blocked_stack *copy, struct tasks *tasks, int32_t tid, int64_t cpu_ns, bool keep_open)
{
	const char *text = tasks_read(tasks, tid, TASK_SYSCALL, keep_open);
	struct snapshot *snapshot = &copy->snapshot;
	struct syscall_state state;

	if (!text || !proc_parse_syscall(text, &state) || !state.stack)
		return false;
	*snapshot = (struct snapshot){
		.sample = { .at_ns = clock_now_ns(), .tid = tid },
		.pc = state.code,
		.sp = state.stack,
		.stack = copy->bytes,
		.stack_bytes = tasks_peek(tasks, state.stack, copy->bytes, sizeof(copy->bytes)),
	};
#if defined(__x86_64__) || defined(__i386__)
	for (size_t i = 0; state.number >= 0 && i < COUNT_OF(argument_registers); i++) {
		snapshot->registers[argument_registers[i]] = state.arguments[i];
		snapshot->known_registers |= UINT32_C(1) << argument_registers[i];
	}
#endif
	return clock_read_ns(tasks_cpu_clock(tid)) == cpu_ns;
}
