#include "core/input/counters.h"

#define STATISTIC(its_name, its_description) \
	{ \
		.name = (its_name), .category = "Pipeline", .description = (its_description), .unit = "count" \
	}

const struct counter statistic_counters[STATISTIC_COUNT] = {
	STATISTIC("vertices", "Vertices read by input assembly"),
	STATISTIC("primitives", "Points, lines and triangles put together by input assembly"),
	STATISTIC("vertex_invocations", "Runs of a vertex shader"),
	STATISTIC("clipping_invocations", "Primitives that went into clipping"),
	STATISTIC("clipped_primitives", "Primitives that came out of clipping"),
	STATISTIC("fragment_invocations", "Runs of a fragment shader"),
	STATISTIC("compute_invocations", "Runs of a compute shader"),
};
