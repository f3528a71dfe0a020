#include "tests/unit/unwind/shot.h"

#include <stdio.h>
#include <string.h>
#include <ucontext.h>

#include "base/clock.h"
#include "base/text.h"
#include "os/unwind/image.h"
#include "os/unwind/machine.h"

struct snapshot shot;
unsigned char shot_stack[32 * 1024];
struct stack_table shot_table;
static struct unwinder *unwinder;

int shot_set_up(void **state)
{
	(void)state;
	unwinder = unwinder_create(stacks_create(&shot_table, STACK_NODES_MAX));
	return !unwinder;
}

int shot_tear_down(void **state)
{
	(void)state;
	unwinder_destroy(unwinder);
	return 0;
}

KEPT void shot_take(void)
{
#ifdef __i386__
	static const int places[] = { REG_EBX, REG_EBP, REG_ESI, REG_EDI, REG_ESP, REG_EIP };
#else
	static const int places[] = { REG_RBX, REG_RBP, REG_R12, REG_R13, REG_R14, REG_R15, REG_RSP, REG_RIP };
#endif
	static const int numbers[] = { KEPT_REGISTERS, REGISTER_SP, REGISTER_PC };
	static ucontext_t context;

	getcontext(&context);
	shot = (struct snapshot){ .sample.at_ns = clock_now_ns(), .stack = shot_stack };
	for (size_t i = 0; i < COUNT_OF(places); i++) {
		shot.registers[numbers[i]] = context.uc_mcontext.gregs[places[i]];
		shot.known_registers |= 1u << numbers[i];
	}
	shot.pc = shot.registers[REGISTER_PC];
	shot.sp = shot.registers[REGISTER_SP];
	while (shot.stack_bytes < sizeof(shot_stack) &&
	       maps_read(shot_stack + shot.stack_bytes, shot.sp + shot.stack_bytes, 64))
		shot.stack_bytes += 64;
}

const struct stack_node *shot_unwind(void)
{
	uint32_t id = unwinder_unwind(unwinder, &shot);

	return id ? &shot_table.nodes[id] : NULL;
}

const char *shot_names(void)
{
	static char names[8192];
	struct text text = TEXT_ON(names);
	const struct stack_node *node = shot_unwind();

	while (node && node->caller) {
		node = &shot_table.nodes[node->caller];
		text_format(&text, "%s ", node->name);
	}
	return names;
}

bool shot_begins(const char *names)
{
	bool begins = strncmp(shot_names(), names, strlen(names)) == 0;

	if (!begins)
		fprintf(stderr, "the stack is: %s\n", shot_names());
	return begins;
}

bool shot_reaches_start(void)
{
	return strstr(shot_names(), " main ") && strstr(shot_names(), " _start ");
}
