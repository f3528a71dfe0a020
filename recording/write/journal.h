/* events.jsonl and log.txt, written in step and kept to a bounded size. Failures leave their reason in errno. */
#pragma once

#include "recording/format.h"
#include "recording/write/outfile.h"

/* The kinds of entry, least important first. Each time the files grow by JOURNAL_TIER_BYTES, one more is left out. */
enum journal_tier {
	TIER_BREAKDOWN,
	TIER_DETAIL,
	TIER_ROUTINE,
	TIER_ESSENTIAL,
	TIER_COUNT,
};

#define JOURNAL_TIER_BYTES (INT64_C(32) << 20)

struct journal {
	struct outfile events, log;
	enum journal_tier lowest_tier;
	bool is_paused; /* No entries are accepted while this is set. */
	/* The next entry, as JSON and as sentences. Neither text ends in a newline. */
	struct text json, sentences;
	/* A full stutter map is longer than any summary. */
	char json_buffer[2 * EVENT_BYTES], sentences_buffer[2 * EVENT_BYTES];
};

/* The journal accepts no entries until it is opened. */
void journal_init(struct journal *journal);
bool journal_open(struct journal *journal, int folder);
void journal_close(struct journal *journal);

bool journal_takes(const struct journal *journal, enum journal_tier tier);
/* Empties the entry, which the caller then fills, and returns journal_takes. */
bool journal_begin(struct journal *journal, enum journal_tier tier);
/* Writes the entry. If the files have reached a tier's limit, also writes a message at `t_ns` that says so. */
bool journal_commit(struct journal *journal, int64_t t_ns);
