#include "layer/cmdbuf/counted.h"

#define NAME(name, ...) "vkCmd" #name,

static const char *const names[] = { COUNTED_COMMANDS(NAME) };

const char *counted_name(enum counted_command command)
{
	return names[command];
}

void counted_load(struct counted_dispatch *vk, VkDevice handle, PFN_vkGetDeviceProcAddr find)
{
	for (enum counted_command command = 0; command < CMD_COUNT; command++)
		vk->of[command] = find(handle, names[command]);
}
