#version 450
// Hills at dusk, seen from a train. Cheap enough for a software renderer.

layout(push_constant) uniform Inputs {
	vec2 size;
	float time;
};
layout(location = 0) out vec4 pixel;

const vec3 zenith = vec3(0.16, 0.17, 0.38);
const vec3 rose = vec3(0.80, 0.42, 0.48);
const vec3 horizon = vec3(1.00, 0.76, 0.48);
const vec3 haze = vec3(0.78, 0.45, 0.50);
const vec3 shade = vec3(0.09, 0.08, 0.20);

// Much like a sine of period 1, for a few multiplications.
float wave(float x)
{
	float phase = fract(x) * 2.0 - 1.0;

	return 4.0 * phase * (1.0 - abs(phase));
}

vec3 sky(vec2 point)
{
	vec3 colour = mix(mix(horizon, rose, smoothstep(0.38, 0.68, point.y)), zenith, smoothstep(0.52, 1.05, point.y));
	float from_sun = distance(point, vec2(0.68 * size.x / size.y, 0.62 - 0.004 * time));

	colour += vec3(0.30, 0.20, 0.08) / (1.0 + 50.0 * from_sun * from_sun);
	return mix(colour, vec3(1.0, 0.95, 0.80), clamp((0.075 - from_sun) * size.y, 0.0, 1.0));
}

// `near` runs from 0, the farthest ridge, to 1.
vec3 add_ridge(vec3 behind, vec2 point, float near)
{
	float x = point.x + time * (0.02 + 0.30 * near * near) + 17.3 * near;
	float top = 0.48 - 0.34 * near + 0.050 * wave(0.53 * x) + 0.022 * wave(1.71 * x) + 0.006 * wave(5.3 * x);
	float depth = top - point.y;
	vec3 colour = mix(haze, shade, 0.18 + 0.82 * near - 0.9 * (1.0 - near) * min(depth, 0.2));

	return mix(behind, colour, clamp(depth * size.y, 0.0, 1.0));
}

void main()
{
	vec2 point = vec2(gl_FragCoord.x, size.y - gl_FragCoord.y) / size.y;
	vec3 colour = sky(point);

	colour = add_ridge(colour, point, 0.0);
	colour = add_ridge(colour, point, 0.33);
	colour = add_ridge(colour, point, 0.66);
	pixel = vec4(add_ridge(colour, point, 1.0), 1.0);
}
