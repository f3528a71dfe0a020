#include "cli/model/gpu_stutters.h"

#include <string.h>

#include "cli/model/zone_rows.h"
#include "recording/read/decode.h"

/* A zone is blamed if its growth is at least this share of the time that the stutter lost. */
#define EXPLAINED_SHARE 0.25

static void keep_if_among_worst(struct gpu_stutters *stutters, json_t *event)
{
	json_t *carried = json_incref(event);

	for (size_t i = 0; carried && i < GPU_STUTTERS_KEPT; i++) {
		json_t *other = stutters->worst[i];

		if (!other || decode_amount(carried, "ms") > decode_amount(other, "ms")) {
			stutters->worst[i] = carried;
			carried = other;
		}
	}
	json_decref(carried);
}

static void blame(struct gpu_stutters *stutters, const char *name, double lost_ms)
{
	size_t at = 0;

	while (at < stutters->blamed_count && strcmp(stutters->blamed[at].name, name) != 0)
		at++;
	if (at == COUNT_OF(stutters->blamed))
		return;
	stutters->blamed_count = MAX(stutters->blamed_count, at + 1);
	TEXT_COPY_PLAIN(stutters->blamed[at].name, name);
	stutters->blamed[at].count++;
	stutters->blamed[at].lost_ms += lost_ms;
}

void gpu_stutters_add(struct gpu_stutters *stutters, json_t *event)
{
	struct zone_rows rows;
	double growth_ms, excess_ms = decode_amount(event, "ms") - decode_amount(event, "usual_ms");

	zone_rows_read(&rows, event, false);
	if (rows.count == 0)
		return;
	keep_if_among_worst(stutters, event);

	size_t grown = zone_rows_grown(&rows, &growth_ms);

	if (grown != NO_PARENT && growth_ms >= EXPLAINED_SHARE * excess_ms)
		blame(stutters, rows.at[grown].name, excess_ms);
}

void gpu_stutters_finish(struct gpu_stutters *stutters)
{
	for (size_t i = 0; i < GPU_STUTTERS_KEPT; i++)
		json_decref(stutters->worst[i]);
}

void gpu_stutters_add_blame(struct text *text, const struct gpu_stutters *stutters)
{
	size_t most = 0;

	if (stutters->blamed_count == 0)
		return;
	for (size_t i = 1; i < stutters->blamed_count; i++)
		if (stutters->blamed[i].lost_ms > stutters->blamed[most].lost_ms)
			most = i;
	text_format(text, "The zone \"%s\" grew most in ", stutters->blamed[most].name);
	text_add_counted(text, stutters->blamed[most].count, "stutter");
	text_add(text, ", so start there. ");
}
