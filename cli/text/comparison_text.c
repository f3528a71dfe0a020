#include <math.h>

#include "cli/model/comparison.h"
#include "cli/text/text_page.h"
#include "recording/read/decode.h"

#define INDENT 2
#define TITLE_WIDTH 20
#define SIDE_WIDTH 3
#define VALUE_WIDTH 23
#define CELL_BYTES 96

static int decimals_for(double number)
{
	return fabs(number) < 99.95 ? 1 + (fabs(number) < 9.995) : 0;
}

static void add_value(struct text *text, const json_t *figure)
{
	double value = decode_real(figure, "value"), low = decode_real(figure, "low"), high = decode_real(figure, "high");
	int decimals = decimals_for(value / 10);

	text_format(text, "%.*f", decimals, value);
	if (isfinite(low) && isfinite(high) && value > 0)
		text_format(text, " (%.*f-%.*f)", decimals, low, decimals, high);
	text_add(text, " ");
}

/* Where the first side has next to none, a percentage would have no bounds. */
static void add_change(struct text *text, const json_t *change)
{
	bool as_percent = isfinite(decode_real(change, "percent_high")) ||
	                  (isfinite(decode_real(change, "percent")) && isnan(decode_real(change, "high")));
	double amount = decode_real(change, as_percent ? "percent" : "amount");
	double low = decode_real(change, as_percent ? "percent_low" : "low");
	double high = decode_real(change, as_percent ? "percent_high" : "high");

	text_format(text, "%+.1f%s", amount, as_percent ? "%" : "");
	if (isfinite(low) && isfinite(high))
		text_format(text, " (%+.1f to %+.1f)", low, high);
	text_format(text, " %s", decode_string(change, "verdict"));
}

/* "A" to "Z", then "AA" */
static void print_letter(const struct page *page, size_t side)
{
	const char letters[] = { (char)('A' + side / 26 - 1), (char)('A' + side % 26), '\0' };

	page_cell(page, letters + (side < 26), SIDE_WIDTH);
}

static void print_figure(const struct page *page, const json_t *sides, const char *list, size_t at)
{
	for (size_t i = 0; i < json_array_size(sides); i++) {
		const json_t *figure = json_array_get(json_object_get(json_array_get(sides, i), list), at);
		const json_t *change = json_object_get(figure, "change");
		char buffer[CELL_BYTES];
		struct text text = TEXT_ON(buffer);

		page_cell(page, "", INDENT);
		page_cell(page, i < 2 ? decode_string(figure, i == 0 ? "title" : "unit") : "", TITLE_WIDTH);
		print_letter(page, i);
		add_value(&text, figure);
		if (change) {
			page_cell(page, buffer, VALUE_WIDTH);
			text = TEXT_ON(buffer);
			add_change(&text, change);
		} else {
			buffer[text.length - 1] = '\0';
		}
		fprintf(page->stream, "%s\n", buffer);
	}
}

static void print_figures(const struct page *page, const char *heading, const json_t *sides, const char *list)
{
	for (size_t i = 0; i < json_array_size(json_object_get(json_array_get(sides, 0), list)); i++) {
		if (i == 0)
			page_heading(page, heading);
		else
			fputc('\n', page->stream);
		print_figure(page, sides, list, i);
	}
}

static void print_runs(const struct page *page, const json_t *sides)
{
	page_heading(page, "The runs");
	for (size_t i = 0; i < json_array_size(sides); i++) {
		const json_t *runs = json_object_get(json_array_get(sides, i), "runs");

		for (size_t j = 0; j < json_array_size(runs); j++) {
			const json_t *run = json_array_get(runs, j);
			char buffer[PARAGRAPH_BYTES];
			struct text text = TEXT_ON(buffer);

			text_format(&text, "%s: ", decode_string(run, "label"));
			text_add_counted(&text, decode_count(run, "frames"), "frame");
			text_format(&text, " in %.1f s, from %s", decode_real(run, "seconds"), decode_string(run, "source"));
			page_cell(page, "", INDENT);
			print_letter(page, i);
			page_wrap(page, INDENT + SIDE_WIDTH, buffer);
		}
	}
}

void comparison_print_text(FILE *stream, const struct comparison *comparison)
{
	const json_t *sides = json_object_get(comparison->report, "sides");
	const json_t *warnings = json_object_get(comparison->report, "warnings");
	struct page page = page_on(stream);

	page_bold(&page, true);
	fprintf(stream, "%s\n", decode_string(comparison->report, "verdict"));
	page_bold(&page, false);
	print_runs(&page, sides);
	print_figures(&page, "Figures, and their change from A, with 95% confidence intervals", sides, "figures");
	print_figures(&page, "Time lost, by cause", sides, "causes");
	if (json_array_size(warnings) > 0)
		page_heading(&page, "Warnings");
	for (size_t i = 0; i < json_array_size(warnings); i++)
		page_item(&page, INDENT, "-", 2, json_string_value(json_array_get(warnings, i)));
}
