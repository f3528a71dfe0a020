/* Reads a part of the X screen or of a picture, and describes in JSON whatever differs there from a background
 * colour. */
#include <err.h>
#include <stb/stb_image.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xcb/xcb.h>

#include "base/macros.h"

#define COLOUR_MASK 0xffffffu

struct drawing {
	int left, top, right, bottom;
	int vividest_x, vividest_y;
	uint32_t vividest;
	uint32_t *colours;
	size_t count;
};

static unsigned channel(uint32_t colour, int index)
{
	return colour >> (16 - 8 * index) & 0xff;
}

static unsigned chroma(uint32_t colour)
{
	unsigned red = channel(colour, 0), green = channel(colour, 1), blue = channel(colour, 2);

	return MAX(red, MAX(green, blue)) - MIN(red, MIN(green, blue));
}

/* Finds the middle of the most colourful patch of three by three pixels. Patches that touch the background do not
 * count. */
static void find_vividest(struct drawing *drawing, const uint32_t *pixels, int width, uint32_t background)
{
	unsigned most = 0;

	for (int y = drawing->top + 1; y < drawing->bottom - 1; y++) {
		for (int x = drawing->left + 1; x < drawing->right - 1; x++) {
			unsigned sum = 0;
			bool touches = false;

			for (int i = 0; i < 9; i++) {
				uint32_t colour = pixels[(y + i / 3 - 1) * width + x + i % 3 - 1] & COLOUR_MASK;

				touches |= colour == background;
				sum += chroma(colour);
			}
			if (!touches && sum > most) {
				most = sum;
				drawing->vividest = pixels[y * width + x];
				drawing->vividest_x = x;
				drawing->vividest_y = y;
			}
		}
	}
}

static struct drawing find_drawing(const uint32_t *pixels, int width, int height, uint32_t background)
{
	struct drawing drawing = {
		.left = width,
		.top = height,
		.colours = calloc((size_t)width * height, sizeof(uint32_t)),
	};

	if (!drawing.colours)
		errx(EXIT_FAILURE, "out of memory");
	for (int y = 0; y < height; y++) {
		for (int x = 0; x < width; x++) {
			uint32_t colour = pixels[y * width + x] & COLOUR_MASK;

			if (colour == background)
				continue;
			drawing.colours[drawing.count++] = colour;
			drawing.left = MIN(drawing.left, x);
			drawing.top = MIN(drawing.top, y);
			drawing.right = MAX(drawing.right, x + 1);
			drawing.bottom = MAX(drawing.bottom, y + 1);
		}
	}
	return drawing;
}

static int compare_colours(const void *a, const void *b)
{
	return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

static void print_commonest(struct drawing *drawing)
{
	uint32_t commonest = 0;
	size_t longest = 0, run = 0;

	qsort(drawing->colours, drawing->count, sizeof(drawing->colours[0]), compare_colours);
	for (size_t i = 0; i < drawing->count; i++) {
		run = i > 0 && drawing->colours[i] == drawing->colours[i - 1] ? run + 1 : 1;
		if (run > longest) {
			longest = run;
			commonest = drawing->colours[i];
		}
	}
	printf(",\"commonest\":[%u,%u,%u]", channel(commonest, 0), channel(commonest, 1), channel(commonest, 2));
}

static void print_mean_and_brightest(const struct drawing *drawing)
{
	double sums[3] = { 0 };
	unsigned brightest = 0;

	for (size_t i = 0; i < drawing->count; i++) {
		for (int c = 0; c < 3; c++)
			sums[c] += channel(drawing->colours[i], c);
		brightest = MAX(brightest, channel(drawing->colours[i], 1));
	}
	printf(",\"mean\":[%.1f,%.1f,%.1f],\"brightest\":%u", sums[0] / (double)drawing->count,
	       sums[1] / (double)drawing->count, sums[2] / (double)drawing->count, brightest);
}

/* A window that has yet to be drawn differs from its background all over. */
static const char *hud_mode(const struct drawing *drawing, double share)
{
	int width = drawing->right - drawing->left, height = drawing->bottom - drawing->top;

	if (drawing->count == 0)
		return "off";
	if (share > 0.9)
		return "blank";
	if (height < 60 && width > 60)
		return "fps";
	return height > 100 ? "full" : "unknown";
}

static void read_screen(int x, int y, int width, int height, uint32_t *pixels)
{
	xcb_connection_t *connection = xcb_connect(NULL, NULL);
	if (xcb_connection_has_error(connection))
		errx(EXIT_FAILURE, "cannot open the X display");

	xcb_window_t root = xcb_setup_roots_iterator(xcb_get_setup(connection)).data->root;
	xcb_get_image_cookie_t cookie =
		xcb_get_image(connection, XCB_IMAGE_FORMAT_Z_PIXMAP, root, x, y, width, height, UINT32_MAX);
	xcb_get_image_reply_t *image = xcb_get_image_reply(connection, cookie, NULL);
	if (!image || image->depth != 24)
		errx(EXIT_FAILURE, "cannot read that part of the screen in 24-bit colour");
	memcpy(pixels, xcb_get_image_data(image), sizeof(*pixels) * width * height);
	free(image);
	xcb_disconnect(connection);
}

static void read_picture(const char *path, int x, int y, int width, int height, uint32_t *pixels)
{
	int whole_width, whole_height;
	unsigned char *rgb = stbi_load(path, &whole_width, &whole_height, NULL, 3);

	if (!rgb || x + width > whole_width || y + height > whole_height)
		errx(EXIT_FAILURE, "cannot read that part of %s", path);
	for (int i = 0; i < width * height; i++) {
		const unsigned char *pixel = &rgb[3 * ((y + i / width) * whole_width + x + i % width)];

		pixels[i] = pixel[0] << 16 | pixel[1] << 8 | pixel[2];
	}
	stbi_image_free(rgb);
}

int main(int argc, char **argv)
{
	int width, height, x = 0, y = 0;
	unsigned background;

	if (argc < 3 || argc > 4 || sscanf(argv[1], "%dx%d+%d+%d", &width, &height, &x, &y) < 2 ||
	    sscanf(argv[2], "%x", &background) != 1)
		errx(2, "usage: pixels WIDTHxHEIGHT[+X+Y] RRGGBB [PICTURE]");

	uint32_t *pixels = calloc((size_t)width * height, sizeof(*pixels));
	if (!pixels)
		errx(EXIT_FAILURE, "out of memory");
	if (argc == 4)
		read_picture(argv[3], x, y, width, height, pixels);
	else
		read_screen(x, y, width, height, pixels);

	struct drawing drawing = find_drawing(pixels, width, height, background);
	double share = (double)drawing.count / (width * height);
	printf("{\"share\":%g,\"hud_mode\":\"%s\"", share, hud_mode(&drawing, share));
	if (drawing.count > 0) {
		printf(",\"x\":%d,\"y\":%d,\"width\":%d,\"height\":%d", drawing.left, drawing.top, drawing.right - drawing.left,
		       drawing.bottom - drawing.top);
		find_vividest(&drawing, pixels, width, background);
		printf(",\"vividest\":{\"x\":%d,\"y\":%d,\"chroma\":%u,\"colour\":[%u,%u,%u]}", drawing.vividest_x,
		       drawing.vividest_y, chroma(drawing.vividest), channel(drawing.vividest, 0), channel(drawing.vividest, 1),
		       channel(drawing.vividest, 2));
		print_commonest(&drawing);
		print_mean_and_brightest(&drawing);
	}
	puts("}");
	free(drawing.colours);
	free(pixels);
	return EXIT_SUCCESS;
}
