#include "cli/advice.h"
#include "cli/report.h"
#include "recording/words.h"

/* Escaping all but ASCII keeps a file's text from steering the terminal. 15 digits give back the decimals as read. */
#define DUMP_FLAGS (JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15))

static json_t *pack_pattern(const struct pattern *pattern)
{
	char buffer[512];
	struct text text = TEXT_ON(buffer);

	advice_add_pattern(&text, pattern);
	if (pattern->kind == PATTERN_PERIODIC)
		return json_pack("{ss ss sf sI sf sf ss}", "kind", "periodic", "cause", cause_name(pattern->cause), "period_s",
		                 ns_to_s(pattern->periodic.period_ns), "count", (json_int_t)pattern->periodic.count, "from_s",
		                 ns_to_s(pattern->periodic.first_ns), "to_s", ns_to_s(pattern->periodic.last_ns), "text",
		                 buffer);
	return json_pack("{ss ss sf sf ss}", "kind", "fading", "cause", cause_name(pattern->cause), "first_third_ms",
	                 ns_to_ms(pattern->fading.early_lost_ns), "last_third_ms", ns_to_ms(pattern->fading.late_lost_ns),
	                 "text", buffer);
}

static void append(json_t *report, const char *key, json_t *element)
{
	if (!json_is_array(json_object_get(report, key)))
		json_object_set_new(report, key, json_array());
	json_array_append_new(json_object_get(report, key), element);
}

static void add_conclusions(json_t *report, const struct digest *digest)
{
	char buffer[512];
	struct text verdict = TEXT_ON(buffer);
	enum cause ranked[CAUSE_COUNT];
	size_t count = rank_losses(digest->summary.causes, ranked);

	digest_add_verdict(&verdict, digest);
	json_object_set_new(report, "verdict", json_string(buffer));
	for (size_t i = 0; i < digest->patterns.count; i++)
		append(report, "patterns", pack_pattern(&digest->patterns.found[i]));
	for (size_t i = 0; i < count; i++) {
		const struct advice *advice = advice_for(ranked[i]);

		append(report, "advice",
		       json_pack("{ss ss ss}", "cause", cause_name(ranked[i]), "player", advice->player, "developer",
		                 advice->developer));
	}
}

static json_t *pack_report(const struct digest *digest, const char *path)
{
	char plain_path[3 * PATH_MAX];
	json_t *report = json_object();

	json_object_update(report, digest->start_event);
	json_object_del(report, "type");
	json_object_del(report, "t");
	json_object_update(report, digest->summary_event);
	json_object_del(report, "slow");
	TEXT_COPY_PLAIN(plain_path, path);
	json_object_set_new(report, "path", json_string(plain_path));
	add_conclusions(report, digest);
	for (size_t i = 0; i < MIN(digest->message_count, DIGEST_MESSAGES_MAX); i++)
		append(report, "messages",
		       json_pack("{sf ss}", "t", ns_to_s(digest->messages[i].at_ns), "text", digest->messages[i].text));
	if (digest->damage.lines > 0)
		json_object_set_new(report, "damaged_lines", json_integer((json_int_t)digest->damage.lines));
	return report;
}

/* A game that is still running may have added more since the digest was made. Those are left out. */
static void print_slow_events(FILE *stream, struct reader *reader, uint64_t count)
{
	uint64_t printed = 0;

	for (const json_t *event; printed < count && (event = reader_next(reader));) {
		if (!event_is(event, "slow"))
			continue;
		fputs(printed++ > 0 ? ",\n" : "\n", stream);
		json_dumpf(event, stream, DUMP_FLAGS);
	}
}

bool report_print_json(FILE *stream, const struct digest *digest, const char *path, struct text *problem)
{
	struct reader *reader = reader_create(path, problem);

	if (!reader)
		return false;

	json_t *report = pack_report(digest, path);

	/* The slow events may be many, so they are streamed into the object and never held together. */
	fputs("{", stream);
	json_dumpf(report, stream, DUMP_FLAGS | JSON_EMBED);
	json_decref(report);
	fputs(",\"slow\":[", stream);
	print_slow_events(stream, reader, digest->slow_events);
	fputs("]}\n", stream);

	bool read = !reader_failed(reader);

	reader_destroy(reader);
	return read;
}
