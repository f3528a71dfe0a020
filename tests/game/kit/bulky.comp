#version 450
// A shader that is slow to compile. It is never run.

layout(local_size_x = 64) in;
layout(constant_id = 0) const uint seed = 0;
layout(binding = 0) writeonly buffer Results { uint last; };

#define STEP state = (state ^ state >> 13) * (seed | 1u) + (state >> 7);
#define TIMES_4(steps) steps steps steps steps

void main()
{
	uint state = gl_GlobalInvocationID.x;

	TIMES_4(TIMES_4(TIMES_4(TIMES_4(STEP))))
	last = state;
}
