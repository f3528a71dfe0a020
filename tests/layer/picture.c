/* Describes a PNG in JSON: its size, its first pixel, and how many pixels differ from that. */
#include <err.h>
#include <stb/stb_image.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
	int width, height, channels, differing = 0;

	if (argc != 2)
		errx(2, "usage: picture FILE");

	unsigned char *rgb = stbi_load(argv[1], &width, &height, &channels, 3);

	if (!rgb)
		errx(EXIT_FAILURE, "%s: %s", argv[1], stbi_failure_reason());
	for (int i = 0; i < width * height; i++)
		differing += memcmp(rgb, rgb + 3 * i, 3) != 0;
	printf("{\"size\":\"%dx%d\",\"colour\":\"%02x%02x%02x\",\"differing\":%d}\n", width, height, rgb[0], rgb[1], rgb[2],
	       differing);
	stbi_image_free(rgb);
	return EXIT_SUCCESS;
}
