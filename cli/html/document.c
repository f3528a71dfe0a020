#include "cli/html/document.h"

#include "cli/redact.h"

#define DUMP_FLAGS (JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))
/* Replaces `<`, which JSON has only within strings, so that no text can end the script element. */
#define LESS_THAN "\\u003c"

static int count_escaped(const char *bytes, size_t count, void *total)
{
	for (size_t i = 0; i < count; i++)
		*(size_t *)total += bytes[i] == '<' ? sizeof(LESS_THAN) - 1 : 1;
	return 0;
}

static int write_escaped(const char *bytes, size_t count, void *stream)
{
	for (size_t i = 0; i < count; i++) {
		if (bytes[i] == '<')
			fputs(LESS_THAN, stream);
		else
			putc_unlocked(bytes[i], stream);
	}
	return 0;
}

size_t document_size_of(const json_t *value)
{
	size_t total = 0;

	json_dump_callback(value, count_escaped, &total, DUMP_FLAGS);
	return total;
}

bool document_write(FILE *stream, const struct asset *script, const json_t *data)
{
	fprintf(stream,
	        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; script-src 'sha256-%s'; "
	        "style-src 'sha256-%s'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'\">\n"
	        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	        "<title>Culprit</title>\n<style>%s</style>\n</head>\n<body>\n"
	        "<noscript>This report needs JavaScript. It loads nothing from the network.</noscript>\n"
	        "<script type=\"application/json\" id=\"data\">",
	        script->sha256_base64, asset_style.sha256_base64, asset_style.text);

	bool dumped = redact_dump(data, write_escaped, stream, DUMP_FLAGS);

	fprintf(stream, "</script>\n<script type=\"module\">%s</script>\n</body>\n</html>\n", script->text);
	return dumped;
}
