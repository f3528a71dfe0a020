/* Mutates the values of JSON lines. Changing raw bytes mostly gives invalid JSON, which the reader skips, so it would
 * not reach the code that reads the values. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "tests/fuzz/fuzz.h"

#define SLOTS_MAX 4096

static const char *const odd_values[] = {
	"0",
	"1",
	"-1",
	"2",
	"33",
	"1e-9",
	"1e-300",
	"1e7",
	"9.9e7",
	"9.9e10",
	"9.2e12",
	"9.9e16",
	"1e19",
	"1e308",
	"-1e308",
	"2147483648",
	"null",
	"true",
	"[]",
	"{}",
	"[[]]",
	"[{}]",
	"[null,1]",
	"9223372036854775807",
	"\"\"",
	"\"%n\"",
	"\"gpu\"",
	"\"lock\"",
	"\"stopped\"",
	"\"run\"",
	"\"segment\"",
	"-9223372036854775808",
	"\"\\u001b[2J\\u009b\\u202e\"",
	"\"a\\u0000b\"",
	"\"</script>\\\"\\\\\\r\\n\"",
};

/* Where a value is: under a key of an object, or else at an index of an array. */
struct slots {
	struct slot {
		json_t *parent;
		const char *key;
		size_t index;
	} at[SLOTS_MAX];
	size_t count;
};

static json_t *value_in(struct slot slot)
{
	return slot.key ? json_object_get(slot.parent, slot.key) : json_array_get(slot.parent, slot.index);
}

static void list_slots(json_t *parent, struct slots *slots)
{
	void *member = json_object_iter(parent);

	for (size_t i = 0; (member || i < json_array_size(parent)) && slots->count < SLOTS_MAX; i++) {
		struct slot slot = { parent, json_object_iter_key(member), i };

		slots->at[slots->count++] = slot;
		list_slots(value_in(slot), slots);
		member = json_object_iter_next(parent, member);
	}
}

static json_t *odd_value(unsigned *seed)
{
	return json_loads(odd_values[rand_r(seed) % COUNT_OF(odd_values)], JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
}

/* The string has multibyte characters, so that a cut can fall inside one. */
static json_t *long_string(unsigned *seed)
{
	char text[1500] = "ab";
	size_t length = rand_r(seed) % 3;

	for (size_t wanted = rand_r(seed) % (sizeof(text) - 3); length < wanted; length += 3)
		mempcpy(text + length, "界", 3);
	return json_stringn(text, length);
}

static void set(struct slot slot, json_t *value)
{
	if (slot.key)
		json_object_set_new(slot.parent, slot.key, value);
	else
		json_array_set_new(slot.parent, slot.index, value);
}

static void change(struct slot slot, const json_t *other, unsigned *seed)
{
	json_t *value = value_in(slot);

	switch (rand_r(seed) % 8) {
	case 0:
		if (slot.key)
			json_object_del(slot.parent, slot.key);
		else
			json_array_remove(slot.parent, slot.index);
		break;
	case 1:
		set(slot, json_deep_copy(other));
		break;
	case 2:
		if (json_is_array(value))
			for (int copies = 1 << rand_r(seed) % 8; copies > 0; copies--)
				json_array_append(value, json_array_get(value, 0));
		else
			set(slot, json_is_number(value) ? json_real(json_number_value(value) * (rand_r(seed) % 40) / 10)
			                                : long_string(seed));
		break;
	case 3:
		/* A new key, as for a counter or a cause. */
		other = rand_r(seed) % 2 ? odd_value(seed) : long_string(seed);
		if (slot.key && json_is_string(other))
			json_object_set(slot.parent, json_string_value(other), value);
		json_decref((json_t *)other);
		break;
	default:
		set(slot, odd_value(seed));
	}
}

static bool ends_line(char byte)
{
	return byte == '\n' || byte == '\f';
}

/* Returns the new size. */
static size_t change_line(char *bytes, size_t size, size_t capacity, unsigned seed)
{
	static struct slots slots;
	size_t start = rand_r(&seed) % (size + 1), end = start;

	while (start > 0 && !ends_line(bytes[start - 1]))
		start--;
	while (end < size && !ends_line(bytes[end]))
		end++;

	json_t *event = json_loadb(bytes + start, end - start, JSON_ALLOW_NUL, NULL);

	slots.count = 0;
	list_slots(event, &slots);
	if (slots.count > 0) {
		const json_t *other = value_in(slots.at[rand_r(&seed) % slots.count]);

		change(slots.at[rand_r(&seed) % slots.count], other, &seed);
	}

	char *line = json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(15));
	/* Sometimes the line stays, and the changed one follows it. */
	size_t kept = rand_r(&seed) % 8 || end == size ? start : end + 1, after = size - end;
	size_t length = line ? strlen(line) : 0, mutated = kept + length + after;

	if (length && mutated <= capacity) {
		memmove(bytes + kept + length, bytes + end, after);
		mempcpy(bytes + kept, line, length);
	}
	free(line);
	json_decref(event);
	return length && mutated <= capacity ? mutated : size;
}

/* Makes several changes at a time, since a run through all the reports is slow. */
size_t mutate_json(char *bytes, size_t size, size_t capacity, unsigned seed)
{
	for (int changes = 1 << rand_r(&seed) % 6; changes > 0; changes--)
		size = change_line(bytes, size, capacity, rand_r(&seed));
	return size;
}
