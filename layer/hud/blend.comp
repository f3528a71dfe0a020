#version 450

// Blends the picture into an image of any colour space, so that it looks as it does on an sRGB one. With IMAGE_FORMAT
// it works on the image itself, and without on a copy of the HUD's rectangle.
layout(local_size_x = 8, local_size_y = 8) in;

const uint CURVE_SRGB = 0, CURVE_POWER = 1, CURVE_PQ = 2, CURVE_HLG = 3;
const float HALF_MAX = 65504;

layout(constant_id = 0) const bool is_plain = true;
layout(constant_id = 1) const uint curve = 0;
layout(constant_id = 2) const float exponent = 1;
layout(constant_id = 3) const uint pixel_bytes = 4;
layout(constant_id = 4) const uint shifts = 0; // A byte for each channel.
layout(constant_id = 5) const uint widths = 0;
layout(constant_id = 6) const bool is_float = false;

layout(push_constant, row_major) uniform Blend {
	mat3 from_srgb, to_srgb;
	ivec2 offset, size;
	float white;
} blend;

layout(binding = 0) uniform sampler2D picture;

#ifdef IMAGE_FORMAT

layout(binding = 1, IMAGE_FORMAT) uniform image2D image;

vec4 load(ivec2 at)
{
	return imageLoad(image, blend.offset + at);
}

void store(ivec2 at, vec4 value)
{
	imageStore(image, blend.offset + at, value);
}

#else

layout(binding = 1) buffer Copy {
	uint words[];
};

int width_of(int channel)
{
	return int(bitfieldExtract(widths, 8 * channel, 8));
}

uint first_bit(ivec2 at, int channel)
{
	return 8 * pixel_bytes * uint(at.y * blend.size.x + at.x) + bitfieldExtract(shifts, 8 * channel, 8);
}

float load_channel(ivec2 at, int channel)
{
	int width = width_of(channel);
	uint bit = first_bit(at, channel), stored = bitfieldExtract(words[bit / 32], int(bit % 32), width);

	return is_float ? unpackHalf2x16(stored << max(15 - width, 0)).x : float(stored) / max((1 << width) - 1, 1);
}

uint packed_channel(ivec2 at, int channel, float value)
{
	int width = width_of(channel);
	uint stored = !is_float     ? uint(clamp(value, 0, 1) * ((1 << width) - 1) + 0.5)
	              : width == 16 ? packHalf2x16(vec2(value, 0))
	                            : packHalf2x16(vec2(max(value, 0), 0)) >> (15 - width);

	return bitfieldInsert(0u, stored, int(first_bit(at, channel) % 32), width);
}

vec4 load(ivec2 at)
{
	return vec4(load_channel(at, 0), load_channel(at, 1), load_channel(at, 2), load_channel(at, 3));
}

void store(ivec2 at, vec4 value)
{
	uint bit = first_bit(at, 0), word = bit / 32;
	uint low = packed_channel(at, 0, value.r) | packed_channel(at, 1, value.g);
	uint high = packed_channel(at, 2, value.b) | packed_channel(at, 3, value.a);

	if (pixel_bytes == 8) {
		words[word] = low;
		words[word + 1] = high;
	} else if (pixel_bytes == 4) {
		words[word] = low | high;
	} else {
		// The other half of the word is a neighbour's.
		atomicAnd(words[word], ~(0xFFFFu << (bit & 16)));
		atomicOr(words[word], low | high);
	}
}

#endif

// Curves are mirrored below 0, where colours outside the primaries lie.
vec3 power(vec3 base, float by)
{
	return sign(base) * pow(max(abs(base), 1e-20), vec3(by));
}

vec3 srgb_light(vec3 value)
{
	return mix(sign(value) * power((abs(value) + 0.055) / 1.055, 2.4), value / 12.92, lessThan(abs(value), vec3(0.04045)));
}

vec3 srgb_value(vec3 light)
{
	return mix(1.055 * power(light, 1 / 2.4) - 0.055 * sign(light), 12.92 * light, lessThan(abs(light), vec3(0.0031308)));
}

const float PQ_M1 = 0.1593017578, PQ_M2 = 78.84375, PQ_C1 = 0.8359375, PQ_C2 = 18.8515625, PQ_C3 = 18.6875;
const float HLG_A = 0.17883277, HLG_B = 0.28466892, HLG_C = 0.55991073, HLG_GAMMA = 1.2;

float luminance(vec3 bt2020)
{
	return max(dot(bt2020, vec3(0.2627, 0.678, 0.0593)), 1e-20);
}

vec3 light_of(vec3 value)
{
	if (curve == CURVE_SRGB)
		return srgb_light(value);
	if (curve == CURVE_POWER)
		return exponent == 1 ? value : power(value, exponent);
	value = clamp(value, 0, 1);
	if (curve == CURVE_PQ) {
		vec3 root = power(value, 1 / PQ_M2);

		return power(max(root - PQ_C1, 0) / (PQ_C2 - PQ_C3 * root), 1 / PQ_M1);
	}

	vec3 scene = mix((exp((value - HLG_C) / HLG_A) + HLG_B) / 12, value * value / 3, lessThan(value, vec3(0.5)));

	return scene * pow(luminance(scene), HLG_GAMMA - 1);
}

vec3 value_of(vec3 light)
{
	if (curve == CURVE_SRGB)
		return srgb_value(light);
	if (curve == CURVE_POWER)
		return exponent == 1 ? light : power(light, 1 / exponent);
	light = clamp(light, 0, 1);
	if (curve == CURVE_PQ) {
		vec3 root = power(light, PQ_M1);

		return power((PQ_C1 + PQ_C2 * root) / (1 + PQ_C3 * root), PQ_M2);
	}

	vec3 scene = light * pow(luminance(light), 1 / HLG_GAMMA - 1);

	return mix(HLG_A * log(max(12 * scene - HLG_B, 1e-20)) + HLG_C, sqrt(3 * scene), lessThan(scene, vec3(1.0 / 12)));
}

vec3 blend_by_light(vec4 over, vec3 under)
{
	vec3 light = blend.to_srgb * light_of(under) / blend.white;
	float peak = max(max(light.r, light.g), max(light.b, 1));

	// No opacity short of 1 would keep a sun from outshining the text. So what lies behind is first dimmed to the HUD's
	// white: wholly from an alpha of a half, and less below that, so that faint edges leave no mark.
	light /= pow(peak, min(2 * over.a, 1));
	light = srgb_light(over.rgb + (1 - over.a) * srgb_value(light));
	return clamp(value_of(blend.from_srgb * light * blend.white), -HALF_MAX, HALF_MAX);
}

void main()
{
	ivec2 at = ivec2(gl_GlobalInvocationID.xy);

	if (any(greaterThanEqual(at, blend.size)))
		return;

	vec4 over = texelFetch(picture, at, 0);

	if (over.a == 0)
		return;

	vec4 under = load(at);

	if (is_float)
		under = clamp(mix(under, vec4(0), isnan(under)), -HALF_MAX, HALF_MAX);

	vec4 result = over + (1 - over.a) * clamp(under, 0, 1);

	if (!is_plain)
		result.rgb = blend_by_light(over, under.rgb);
	store(at, result);
}
