#include "layer/frame_log.h"

#include "base/macros.h"
#include "layer/scribe.h"

#define SEND_EVERY_NS (250 * NS_PER_MS)
/* A killed game is to lose a second at most. */
#define SENSORS_WAIT_NS (900 * NS_PER_MS)
#define JUDGED_WITHIN_NS NS_PER_S

void frame_log_start(struct frame_log *log, const struct config *config, int64_t t_ns)
{
	if (log->is_asked)
		return;
	log->is_asked = log->awaits_sensors = true;
	log->recorded_before = log->recorded;
	log->recorded.start_ns = t_ns + (int64_t)(config->record_delay_s * NS_PER_S);
	log->recorded.end_ns =
		config->record_s ? log->recorded.start_ns + (int64_t)(config->record_s * NS_PER_S) : INT64_MAX;
}

void frame_log_stop(struct frame_log *log, int64_t t_ns)
{
	log->is_asked = false;
	log->recorded.end_ns = MIN(log->recorded.end_ns, t_ns);
}

bool frame_log_wants_sensors(const struct frame_log *log, int64_t t_ns)
{
	return log->is_asked || (log->recorded.end_ns > 0 && t_ns - JUDGED_WITHIN_NS < log->recorded.end_ns);
}

void frame_log_give_sensors(struct frame_log *log, const struct sensors *sensors)
{
	for (size_t i = 0; log->awaits_sensors && i < log->count; i++)
		if (sensors->present & ~log->batch[i].sensors.present)
			log->batch[i].sensors = *sensors;
	log->awaits_sensors = false;
}

static void send(struct frame_log *log)
{
	if (log->count)
		scribe_add(log->batch_to_csv ? EVENT_RECORDED_FRAMES : EVENT_FRAMES, log->batch,
		           log->count * sizeof(log->batch[0]));
	log->count = 0;
}

static bool ends_in(const struct frame_record *record, struct interval stretch)
{
	return record->t_ns > stretch.start_ns && record->t_ns <= stretch.end_ns;
}

void frame_log_add(struct frame_log *log, const struct frame_record *record)
{
	bool to_csv = ends_in(record, log->recorded) || ends_in(record, log->recorded_before);

	if (to_csv != log->batch_to_csv || log->count >= (log->awaits_sensors ? FRAME_LOG_HELD_MAX : FRAME_LOG_BATCH))
		send(log);
	log->batch_to_csv = to_csv;
	log->batch[log->count++] = *record;
}

void frame_log_tend(struct frame_log *log, int64_t t_ns, bool at_once)
{
	log->is_asked &= t_ns < log->recorded.end_ns;
	log->awaits_sensors &= t_ns - log->recorded.start_ns < SENSORS_WAIT_NS;
	if (at_once || (t_ns - log->sent_t_ns >= SEND_EVERY_NS && !(log->awaits_sensors && log->batch_to_csv))) {
		send(log);
		log->sent_t_ns = t_ns;
	}
}
