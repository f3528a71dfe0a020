#include "cli/text/shell.h"

#include <string.h>

#include "base/text.h"

struct shell_word shell_word(const char *string)
{
	static const char harmless[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+=:";
	const char *quote = *string && !string[strspn(string, harmless)] ? "" : "'";
	struct shell_word word = { 0 };
	struct text text = TEXT_ON(word.text);

	text_add(&text, quote);
	for (; *string; string++) {
		if (*string == '\'')
			text_add(&text, "'\\''");
		else
			text_add_bytes(&text, string, 1);
	}
	text_add(&text, quote);
	return word;
}
