/* Plays a whole run's observations to the analysis and its log, as the layer does. Writes the run's file anew as
 * FOLDER/0, which takes this user's home folder out of it. With KEPT_S, also takes a capture every two seconds, as
 * FOLDER/1 and on, from a log that keeps only so many seconds. */
#include <stdlib.h>

#include "recording/observations/decoder.h"
#include "recording/observations/observation_log.h"
#include "tests/replay/deaf.h"

#define CAPTURE_EVERY_NS (2 * NS_PER_S)

static struct analysis *analysis;
static struct observation_log *observations;

static void append(const char *folder, unsigned number, struct observation_bytes bytes)
{
	char path[PATH_MAX];

	TEXT_PRINT(path, "%s/%u", folder, number);

	FILE *file = fopen(path, "ab");

	if (!file || (bytes.at && fwrite(bytes.at, 1, bytes.count, file) != bytes.count) || fclose(file) != 0) {
		perror(path);
		exit(1);
	}
	free(bytes.at);
}

static void hear(__attribute__((unused)) void *context, const struct observation *observation)
{
	observation_log_add(observations, analysis, observation);
}

int main(int argc, char **argv)
{
	char buffer[256];
	struct text problem = TEXT_ON(buffer);
	FILE *file = argc == 3 || argc == 4 ? fopen(argv[1], "rb") : NULL;
	struct decoder *decoder = file ? decoder_create(file, &problem) : NULL;
	int64_t due_ns = 0;
	unsigned captures = 0;

	analysis = analysis_create(&DEAF_LISTENER(hear));
	for (struct decoded decoded; decoder && decoder_next(decoder, &decoded);) {
		const struct observation *observation = decoded.record;

		if (decoded.type == RECORD_RUN)
			observations = observation_log_create(decoded.record, argc == 4 ? strtol(argv[3], NULL, 10) * NS_PER_S
			                                                                : OBSERVATIONS_KEPT_NS);
		if (decoded.type >= OBSERVATION_KIND_COUNT)
			continue;
		analysis_observe(analysis, observation);
		if (decoded.type != OBSERVED_ADVANCE || observation->advance.polled_ns < due_ns)
			continue;
		append(argv[2], 0, observation_log_next(observations, true));
		if (argc == 4 && due_ns)
			append(argv[2], ++captures, observation_log_capture(observations));
		due_ns = observation->advance.polled_ns + CAPTURE_EVERY_NS;
	}
	if (!decoder || problem.length) {
		fprintf(stderr, "usage: recapture OBSERVATIONS FOLDER [KEPT_S]\nThe file%s\n", file ? buffer : " is missing");
		return 1;
	}
	append(argv[2], 0, observation_log_next(observations, true));
	return 0;
}
