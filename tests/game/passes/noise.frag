#version 450
// Arithmetic that only takes time.

layout(location = 0) out vec4 colour;

void main()
{
	uint state = uint(gl_FragCoord.x) + 64u * uint(gl_FragCoord.y);

	for (int i = 0; i < 100; i++)
		state = (state ^ state >> 13) * 0x5bd1e995u + 1u;
	colour = unpackUnorm4x8(state);
}
