#include "layer/swapchain/colour_space.h"

#include <math.h>

#include "tests/unit/unit.h"

static double to_light(double code)
{
	double value = code / 255;

	return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static double to_code(double light)
{
	return 255 * (light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055);
}

TEST(every_grey_blends_in_linear_light_as_it_would_on_encoded_values)
{
	for (int alpha = 0; alpha <= 255; alpha++) {
		for (int grey = 0; grey <= alpha; grey++) {
			const uint8_t from[4] = { grey, grey, grey, alpha };
			uint8_t to[4];

			colour_space_adjust_for_linear_blend(to, from, 1);

			double over_black = to_light(to[1]), over_white = over_black + 1 - to[3] / 255.0;
			int wanted_over_white = grey + 255 - alpha;

			assert_true(fabs(to_code(over_black) - grey) < 0.01);
			/* Half a step of alpha is the best that eight bits allow. Only near black is that more than two codes. */
			assert_true(fabs(over_white - to_light(wanted_over_white)) <= 0.501 / 255);
			assert_true(wanted_over_white < 50 || fabs(to_code(over_white) - wanted_over_white) <= 2);
		}
	}
}

TEST(clear_and_opaque_pixels_are_copied_and_no_more_is_written)
{
	const uint8_t from[] = { 0, 0, 0, 0, 230, 159, 0, 255, 1, 2, 3, 255, 9, 9, 9, 255 };
	uint8_t to[sizeof(from)] = { 0 };

	colour_space_adjust_for_linear_blend(to, from, 3);
	assert_memory_equal(to, from, 12);
	assert_memory_equal(to + 12, (const uint8_t[4]){ 0 }, 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_grey_blends_in_linear_light_as_it_would_on_encoded_values),
		cmocka_unit_test(clear_and_opaque_pixels_are_copied_and_no_more_is_written),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
