#include "recording/write/journal.h"

#include "recording/events/encode.h"
#include "recording/events/log_text.h"

void journal_init(struct journal *journal)
{
	journal->events = journal->log = OUTFILE_CLOSED;
	journal->lowest_tier = TIER_BREAKDOWN;
}

bool journal_open(struct journal *journal, int folder)
{
	return outfile_create(&journal->events, folder, EVENTS_FILE) && outfile_create(&journal->log, folder, LOG_FILE);
}

void journal_close(struct journal *journal)
{
	outfile_close(&journal->events);
	outfile_close(&journal->log);
}

bool journal_takes(const struct journal *journal, enum journal_tier tier)
{
	return journal->events.descriptor >= 0 && !journal->is_paused && tier >= journal->lowest_tier;
}

bool journal_begin(struct journal *journal, enum journal_tier tier)
{
	journal->json = TEXT_ON(journal->json_buffer);
	journal->sentences = TEXT_ON(journal->sentences_buffer);
	return journal_takes(journal, tier);
}

static bool write_entry(struct journal *journal)
{
	text_add(&journal->json, "\n");
	text_add(&journal->sentences, "\n");
	return outfile_flush(&journal->events, &journal->json) && outfile_flush(&journal->log, &journal->sentences);
}

bool journal_commit(struct journal *journal, int64_t t_ns)
{
	static const char *const consequences[TIER_COUNT] = {
		[TIER_BREAKDOWN] = "slow frames are logged without their threads and spans",
		[TIER_DETAIL] = "slow frames, windows and the game's messages are left out; the summaries still count them",
		[TIER_ROUTINE] = "only captures, a crash and the run's last figures are logged",
		[TIER_ESSENTIAL] = "nothing is logged; the run's summary is in " RECOVERED_FILE,
	};
	int64_t limit_bytes = (journal->lowest_tier + 1) * JOURNAL_TIER_BYTES;

	if (!write_entry(journal))
		return false;
	if (journal->events.bytes + journal->log.bytes < limit_bytes)
		return true;

	char buffer[256];

	TEXT_PRINT(buffer, "the events and the log have reached %d MiB, so from here on %s", (int)(limit_bytes >> 20),
	           consequences[journal->lowest_tier++]);
	encode_message(&journal->json, t_ns, buffer, false);
	log_text_message(&journal->sentences, t_ns, buffer, false);
	return write_entry(journal);
}
