/* libFuzzer's entry points. FUZZ_TARGET names the target. */
#include <locale.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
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

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
	return target->is_json && seed % 8 ? mutate_json((char *)data, size, capacity, seed)
	                                   : LLVMFuzzerMutate(data, size, capacity);
}
