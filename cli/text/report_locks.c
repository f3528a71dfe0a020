#include <inttypes.h>

#include "cli/text/report_sections.h"
#include "cli/text/report_stacks.h"
#include "recording/read/decode.h"

#define COUNT_WIDTH 6
#define TIME_WIDTH 9
#define HOLDERS_SHOWN 3

/* Names the site's caller, because the site itself is often a wrapper round the lock, or a leaf function. */
static void add_caller(struct text *text, const json_t *waits)
{
	const json_t *stack = json_object_get(waits, "stack");

	for (size_t i = 0; i + 1 < json_array_size(stack); i++) {
		if (json_equal(json_array_get(stack, i), json_object_get(waits, "function"))) {
			text_add(text, " from ");
			report_stacks_add_name(text, json_string_value(json_array_get(stack, i + 1)));
			return;
		}
	}
}

static void print_waits(const struct page *page, const json_t *waits, bool is_holder)
{
	const char *thread = decode_string(waits, "thread");

	fprintf(page->stream, "  %*" PRIu64 " %*.1f %*.1f", COUNT_WIDTH, decode_count(waits, "count"), TIME_WIDTH,
	        decode_number(waits, "total_ms"), TIME_WIDTH, decode_number(waits, "longest_ms"));
	fprintf(page->stream, "  %s%s%s, on thread %s\n", is_holder ? "  holder in " : "",
	        PHRASE(report_stacks_add_site, waits), PHRASE(add_caller, waits),
	        *thread ? thread : FORMATTED("%" PRIu64, decode_count(waits, "tid")));
}

void report_locks(const struct page *page, const json_t *locks, size_t most)
{
	if (json_array_size(locks) == 0)
		return;
	page_heading(page, "Waits for locks, in ms");
	fprintf(page->stream, "  %*s %*s %*s  site\n", COUNT_WIDTH, "count", TIME_WIDTH, "total", TIME_WIDTH, "longest");
	for (size_t i = 0; i < MIN(json_array_size(locks), most); i++) {
		const json_t *holders = json_object_get(json_array_get(locks, i), "holders");

		print_waits(page, json_array_get(locks, i), false);
		for (size_t holder = 0; holder < MIN(json_array_size(holders), HOLDERS_SHOWN); holder++)
			print_waits(page, json_array_get(holders, holder), true);
	}
	if (json_array_size(locks) > most)
		fprintf(page->stream, "  and %zu more sites\n", json_array_size(locks) - most);
}
