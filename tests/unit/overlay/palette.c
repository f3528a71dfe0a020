#include "overlay/palette.h"

#include <math.h>

#include "base/macros.h"
#include "tests/unit/unit.h"

struct vector {
	double at[3];
};

struct vision {
	const char *name;
	double from_linear_rgb[3][3];
};

/* Machado, Oliveira and Fernandes's simulation (2009), at full severity. */
static const struct vision visions[] = {
	{ "full colour vision", { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } },
	{ "protanopia", { { 0.1523, 1.0526, -0.2049 }, { 0.1145, 0.7863, 0.0992 }, { -0.0039, -0.0481, 1.0520 } } },
	{ "deuteranopia", { { 0.3673, 0.8606, -0.2280 }, { 0.2801, 0.6725, 0.0474 }, { -0.0118, 0.0429, 0.9689 } } },
	{ "tritanopia", { { 1.2555, -0.0767, -0.1788 }, { -0.0784, 0.9308, 0.1476 }, { 0.0047, 0.6914, 0.3039 } } },
};

static struct vector transform(const double matrix[3][3], struct vector vector)
{
	struct vector result = { { 0 } };

	for (int row = 0; row < 3; row++)
		for (int column = 0; column < 3; column++)
			result.at[row] += matrix[row][column] * vector.at[column];
	return result;
}

static double linear(uint8_t encoded)
{
	return encoded <= 10 ? encoded / 255.0 / 12.92 : pow((encoded / 255.0 + 0.055) / 1.055, 2.4);
}

/* In Oklab, where 0.02 is about the least difference that can be seen. */
static struct vector seen_as(const struct vision *vision, struct colour colour)
{
	static const double to_cones[3][3] = { { 0.4122, 0.5363, 0.0514 },
		                                   { 0.2119, 0.6807, 0.1074 },
		                                   { 0.0883, 0.2817, 0.6300 } };
	static const double to_lab[3][3] = { { 0.2105, 0.7936, -0.0041 },
		                                 { 1.9780, -2.4286, 0.4506 },
		                                 { 0.0259, 0.7828, -0.8087 } };
	struct vector vector = { { linear(colour.red), linear(colour.green), linear(colour.blue) } };

	vector = transform(vision->from_linear_rgb, vector);
	for (int i = 0; i < 3; i++)
		vector.at[i] = CLAMP(vector.at[i], 0, 1);
	vector = transform(to_cones, vector);
	for (int i = 0; i < 3; i++)
		vector.at[i] = cbrt(vector.at[i]);
	return transform(to_lab, vector);
}

static void assert_apart(enum cause cause, struct colour other, const char *other_name, double least)
{
	for (size_t i = 0; i < COUNT_OF(visions); i++) {
		struct vector a = seen_as(&visions[i], palette_cause(cause)), b = seen_as(&visions[i], other);
		double distance = hypot(a.at[0] - b.at[0], hypot(a.at[1] - b.at[1], a.at[2] - b.at[2]));

		if (distance < least)
			fail_msg("%s and %s are %.3f apart with %s", cause_name(cause), other_name, distance, visions[i].name);
	}
}

TEST(the_common_causes_are_far_apart_to_every_eye)
{
	static const enum cause common[] = { CAUSE_PIPELINE, CAUSE_GPU,   CAUSE_CPU,     CAUSE_FILE,      CAUSE_RESOURCE,
		                                 CAUSE_LOCK,     CAUSE_SLEEP, CAUSE_PRESENT, CAUSE_PREEMPTED, CAUSE_PAGING };

	for (size_t i = 0; i < COUNT_OF(common); i++)
		for (size_t j = 0; j < i; j++)
			assert_apart(common[i], palette_cause(common[j]), cause_name(common[j]), 0.10);
}

TEST(every_cause_differs_from_the_others_and_from_its_ground)
{
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		assert_apart(cause, COLOUR_PANEL, "the panel", 0.3);
		assert_apart(cause, COLOUR_FRAME, "an ordinary frame", 0.1);
		for (enum cause other = 0; other < cause; other++)
			assert_apart(cause, palette_cause(other), cause_name(other), 0.055);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_common_causes_are_far_apart_to_every_eye),
		cmocka_unit_test(every_cause_differs_from_the_others_and_from_its_ground),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
