/* libFuzzer's entry points. FUZZ_TARGET names the target. */
#include <locale.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/macros.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static const struct target *target;

int LLVMFuzzerInitialize(__attribute__((unused)) int *argc, __attribute__((unused)) char ***argv)
{
	const char *name = getenv("FUZZ_TARGET");

	for (target = targets; name && target->name; target++) {
		if (strcmp(target->name, name) == 0) {
			CHECK(setlocale(LC_CTYPE, "C.UTF-8"));
			log_divert(check_plain);
			return 0;
		}
	}
	fail("FUZZ_TARGET names a target of this program", __FILE__);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *copy = calloc(size + 1, 1);

	CHECK(copy);
	target->run((struct input){ memcpy(copy, data, size), size });
	free(copy);
	return 0;
}

size_t mutate_in_place(char *bytes, size_t size, __attribute__((unused)) size_t capacity, unsigned seed)
{
	for (int changes = size ? 1 << rand_r(&seed) % 4 : 0; changes > 0; changes--) {
		size_t at = rand_r(&seed) % size, run = 1 << rand_r(&seed) % 4;
		const int values[] = { bytes[at] + 1, bytes[at] - 1, rand_r(&seed), rand_r(&seed) % 64, 0x7F, 0x80, 0, 0xFF };
		size_t choice = rand_r(&seed) % COUNT_OF(values);

		memset(bytes + at, values[choice], choice + 2 < COUNT_OF(values) ? 1 : MIN(run, size - at));
	}
	return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
	return target->mutate && seed % 8 ? target->mutate((char *)data, size, capacity, seed)
	                                  : LLVMFuzzerMutate(data, size, capacity);
}
