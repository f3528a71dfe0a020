#version 450
// Arithmetic that only takes time.

layout(local_size_x = 64) in;
layout(constant_id = 0) const uint seed = 0;
layout(binding = 0) writeonly buffer Results { uint last; };

void main()
{
	uint state = gl_GlobalInvocationID.x + seed;

	for (int i = 0; i < 2000; i++)
		state = (state ^ state >> 13) * 0x5bd1e995u + 1u;
	// Almost never true, but a compiler cannot know that.
	if (state == 0u)
		last = gl_GlobalInvocationID.x;
}
