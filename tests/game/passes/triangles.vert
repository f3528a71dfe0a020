#version 450
// The first triangle covers the target, given a viewport four times as wide. All later ones are out of sight.

void main()
{
	int corner = gl_VertexIndex % 3;
	vec2 place = vec2(corner == 1 ? 1.0 : -1.0, corner == 2 ? 1.0 : -1.0);

	gl_Position = vec4(place + (gl_VertexIndex < 3 ? 0.0 : 10.0), 0.0, 1.0);
}
