#include "cli/text/text_page.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#define WIDTH_MIN 60
#define WIDTH_DEFAULT 80
#define WIDTH_MAX 100

struct page page_on(FILE *stream)
{
	struct page page = { .stream = stream, .width = WIDTH_DEFAULT, .terminal = isatty(fileno(stream)) };
	const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");
	struct winsize size;

	if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
		page.width = CLAMP(size.ws_col, WIDTH_MIN, WIDTH_MAX);
	page.bold_allowed = page.terminal && !(no_color && *no_color) && terminal && strcmp(terminal, "dumb") != 0;
	return page;
}

static int columns_between(const char *from, const char *to)
{
	int columns = 0;

	while (from < to) {
		int width = wcwidth((wchar_t)text_next_character(&from));

		columns += width < 0 ? 1 : width;
	}
	return columns;
}

int page_columns(const char *string)
{
	return columns_between(string, string + strlen(string));
}

const char *page_or_dash(const char *cell)
{
	return *cell ? cell : "-";
}

void page_cell(const struct page *page, const char *string, int width)
{
	int padding = width - page_columns(string);

	fprintf(page->stream, "%s%*s", string, MAX(padding, 0), "");
}

static bool starts_with_unit(const char *string)
{
	static const char *const units[] = { "ms", "s", "min", "h", "fps", "B", "KiB", "MiB", "GiB", "TiB" };
	size_t length = strcspn(string, " .,;:)");

	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (strlen(units[i]) == length && strncmp(string, units[i], length) == 0)
			return true;
	return false;
}

/* A figure and its unit stay on one line. */
static const char *word_end(const char *word)
{
	const char *end = strchrnul(word, ' ');

	return *end && starts_with_unit(end + 1) ? strchrnul(end + 1, ' ') : end;
}

void page_wrap(const struct page *page, int indent, const char *string)
{
	int column = indent;

	for (const char *word = string + strspn(string, " "); *word; word += strspn(word, " ")) {
		const char *end = word_end(word);
		int columns = columns_between(word, end);

		if (column > indent && column + 1 + columns > page->width) {
			fprintf(page->stream, "\n%*s", indent, "");
			column = indent;
		} else if (column > indent) {
			fputc(' ', page->stream);
			column++;
		}
		fwrite(word, 1, end - word, page->stream);
		column += columns;
		word = end;
	}
	fputc('\n', page->stream);
}

void page_paragraph(const struct page *page, int indent, const char *string)
{
	page_item(page, indent, "", 0, string);
}

void page_item(const struct page *page, int indent, const char *label, int label_width, const char *string)
{
	page_cell(page, "", indent);
	page_cell(page, label, label_width);
	page_wrap(page, indent + label_width, string);
}

void page_bold(const struct page *page, bool on)
{
	if (page->bold_allowed)
		fputs(on ? "\033[1m" : "\033[0m", page->stream);
}

void page_bold_item(const struct page *page, int indent, const char *label, int label_width, const char *string)
{
	page_cell(page, "", indent);
	page_bold(page, true);
	page_cell(page, label, label_width);
	page_bold(page, false);
	page_wrap(page, indent + label_width, string);
}

void page_title(const struct page *page, const char *title)
{
	page_bold_item(page, 0, title, 0, "");
}

void page_heading(const struct page *page, const char *heading)
{
	fputc('\n', page->stream);
	page_title(page, heading);
}

void page_add_date(struct text *text, time_t date)
{
	char buffer[64];
	struct tm local;

	if (localtime_r(&date, &local) && strftime(buffer, sizeof(buffer), "%Y-%m-%d %H:%M:%S", &local) > 0)
		text_add(text, buffer);
}
