/* The fuzz targets for what only the `culprit` command parses. */
#include "tests/fuzz/fuzz.h"

const struct target targets[] = {
	{ "control_reply", fuzz_control_reply, NULL },
	{ "events", fuzz_events, mutate_json },
	{ "flight", fuzz_flight, mutate_in_place },
	{ "frame_log", fuzz_frame_log, NULL },
	{ "samples", fuzz_samples, mutate_in_place },
	{ "observations", fuzz_observations, NULL },
	{ "analysis", fuzz_analysis, NULL },
	{ "module", fuzz_module, mutate_in_place },
	{ "source", fuzz_source, NULL },
	{ "timings", fuzz_timings, NULL },
	{ 0 },
};
