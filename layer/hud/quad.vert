#version 450

// A strip of two triangles that covers the viewport, which is the HUD's rectangle.
layout(push_constant) uniform Quad {
	vec2 used; // The picture's share of the texture.
} quad;

layout(location = 0) out vec2 at;

void main()
{
	vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);

	at = corner * quad.used;
	gl_Position = vec4(2 * corner - 1, 0, 1);
}
