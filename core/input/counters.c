#include "core/input/counters.h"

const struct counter statistic_counters[STATISTIC_COUNT] = {
	{ "vertices", "Pipeline", "Vertices read by input assembly", .unit = "count" },
	{ "primitives", "Pipeline", "Points, lines and triangles put together by input assembly", .unit = "count" },
	{ "vertex_invocations", "Pipeline", "Runs of a vertex shader", .unit = "count" },
	{ "clipping_invocations", "Pipeline", "Primitives that went into clipping", .unit = "count" },
	{ "clipped_primitives", "Pipeline", "Primitives that came out of clipping", .unit = "count" },
	{ "fragment_invocations", "Pipeline", "Runs of a fragment shader", .unit = "count" },
	{ "compute_invocations", "Pipeline", "Runs of a compute shader", .unit = "count" },
};
