/* What only the command parses. */
#include "tests/fuzz/fuzz.h"

const struct target targets[] = {
	{ "control_reply", fuzz_control_reply, .is_json = false },
	{ "events", fuzz_events, .is_json = true },
	{ "flight", fuzz_flight, .is_json = false },
	{ "frame_log", fuzz_frame_log, .is_json = false },
	{ "samples", fuzz_samples, .is_json = false },
	{ "module", fuzz_module, .is_json = false },
	{ "source", fuzz_source, .is_json = false },
	{ "timings", fuzz_timings, .is_json = false },
	{ 0 },
};
