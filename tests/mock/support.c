/* Errors, settings and Vulkan's conventions. */
#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/mock/mock.h"

void mock_complain(const char *format, ...)
{
	va_list arguments;

	flockfile(stdout);
	fputs("mock: MISUSE: ", stdout);
	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	putchar('\n');
	fflush(stdout);
	funlockfile(stdout);
}

void mock_check(VkResult result, const char *call)
{
	if (result < 0)
		errx(EXIT_FAILURE, "mock: %s returned %d", call, result);
}

void *mock_zeroed(size_t count, size_t each_bytes)
{
	void *memory = calloc(MAX(count, 1), MAX(each_bytes, 1));

	if (!memory)
		errx(EXIT_FAILURE, "mock: out of memory");
	return memory;
}

void *mock_copy(const void *items, size_t count, size_t each_bytes)
{
	void *copy = mock_zeroed(count, each_bytes);

	return count > 0 ? memcpy(copy, items, count * each_bytes) : copy;
}

double mock_number(const char *variable, double otherwise)
{
	const char *text = getenv(variable);
	char *end;

	if (!text)
		return otherwise;

	double number = strtod(text, &end);
	if (end == text || *end || !(number >= 0))
		errx(EXIT_FAILURE, "mock: %s=%s is not a number from 0 up", variable, text);
	return number;
}

void *mock_chain_find(const void *chain, VkStructureType type)
{
	const VkBaseInStructure *node = chain;

	while (node && node->sType != type)
		node = node->pNext;
	return (void *)node;
}

VkResult mock_list(const void *items, uint32_t count, size_t each_bytes, uint32_t *room, void *answer)
{
	*room = answer ? MIN(*room, count) : count;
	if (answer)
		memcpy(answer, items, *room * each_bytes);
	return *room < count ? VK_INCOMPLETE : VK_SUCCESS;
}
