/* A file of observations, through the analysis to the report. An input's first byte chooses a made-up run or a capture
 * of it, and the rest is a list of changes. */
#include <stdlib.h>

#include "cli/commands/command.h"
#include "recording/observations/decoder.h"
#include "recording/observations/encoder.h"
#include "tests/fuzz/fuzz.h"
#include "tests/replay/scripted.h"

static struct observation_bytes original(struct input input)
{
	static struct observation_bytes files[2];
	bool as_capture = input.bytes[0] & 1;

	if (!files[as_capture].at)
		files[as_capture] = scripted_run(as_capture);
	return files[as_capture];
}

static size_t head_bytes(struct observation_bytes file)
{
	return (size_t)((unsigned char *)memmem(file.at, file.count, "\n\n", 2) + 2 - file.at);
}

static void replay(char *bytes, size_t size)
{
	put_file(OBSERVATIONS_FILE, (struct input){ bytes, size });
	free(bytes);
	run_command(&command_replay, size % 2 ? OBSERVATIONS_FILE : "--json " OBSERVATIONS_FILE);
}

/* Each change is an offset of two bytes, and a byte to put there. The checksums are then made right. */
void fuzz_observations(struct input input)
{
	struct observation_bytes file = original(input);
	uint8_t *copy = memcpy(malloc(file.count), file.at, file.count), *change = (uint8_t *)input.bytes + 1;

	for (; change + 3 <= (uint8_t *)input.bytes + input.size; change += 3)
		copy[(size_t)(change[0] | change[1] << 8) * 7919 % file.count] = change[2];
	for (size_t at = head_bytes(file), length; at + BLOCK_HEADER_BYTES <= file.count;
	     at += BLOCK_HEADER_BYTES + length) {
		length = copy[at + 4] | copy[at + 5] << 8;
		if (at + BLOCK_HEADER_BYTES + length > file.count)
			break;

		uint32_t checksum = block_checksum(copy + at, length);

		for (size_t i = 0; i < sizeof(checksum); i++)
			copy[at + i] = (uint8_t)(checksum >> 8 * i);
	}
	replay((char *)copy, file.count);
}

struct change {
	uint8_t type, field, every, from, value;
};

static uint64_t hostile_number(const struct field *field, uint64_t was, uint8_t choice)
{
	static const double reals[] = { 0, -1, 1e-40, 1e30, -1e30, INFINITY, NAN, 0.5 };
	uint64_t step = UINT64_C(1) << choice / 4;
	const uint64_t numbers[] = { step - 1, 0 - step, was + step, was - step };
	double real = reals[choice % COUNT_OF(reals)];
	float narrow = (float)real;
	uint32_t word;

	if (field->form == FORM_FLOAT)
		return *(uint32_t *)memcpy(&word, &narrow, sizeof(word));
	if (field->form == FORM_DOUBLE)
		return *(uint64_t *)memcpy(&was, &real, sizeof(was));
	return field->form == FORM_NAME ? choice % (field->names->count + 1) : numbers[choice % 4];
}

static void apply(const struct change *change, const struct record_type *type, void *record)
{
	const struct field *field = &type->fields[change->field % type->field_count];
	char *at = (char *)record + field->offset;

	for (size_t i = 0; field->form != FORM_TEXT && i < MAX(field->count, 1); i++) {
		uint64_t number = hostile_number(field, field_load(field, record, i), change->value);

		memcpy(at + i * field->bytes, &number, field->bytes);
	}
	if (field->form == FORM_TEXT) {
		memset(at, change->value, field->bytes - 1U);
		at[field->bytes - 1] = '\0';
	}
}

/* Each change puts a hostile value in one field, in every so many of the records of one type. */
void fuzz_analysis(struct input input)
{
	static struct encoder encoder;
	static struct redactor redactor;
	struct observation_bytes file = original(input);
	const struct change *changes = (const struct change *)(input.bytes + 1);
	size_t change_count = input.size ? (input.size - 1) / sizeof(*changes) : 0, seen[RECORD_TYPE_COUNT] = { 0 }, size;
	char *bytes;
	FILE *in = fmemopen(file.at, file.count, "r"), *out = open_memstream(&bytes, &size);
	struct text *problem = TEXT_DISCARDED;
	struct decoder *decoder = decoder_create(in, problem);
	uint32_t sequence = 0;

	fwrite(file.at, 1, head_bytes(file), out);
	for (struct decoded decoded; decoder_next(decoder, &decoded); sequence = decoded.sequence) {
		size_t number = seen[decoded.type]++;

		if (encoder.length && (decoded.sequence != sequence || encoder_is_full(&encoder)))
			fwrite(encoder.block, 1, encoder_finish(&encoder, sequence), out);
		for (const struct change *change = changes; change < changes + change_count; change++)
			if (change->type % RECORD_TYPE_COUNT == decoded.type &&
			    (number + change->from) % (change->every % 64 + 1) == 0)
				apply(change, &record_types[decoded.type], (void *)decoded.record);
		encoder_add(&encoder, &redactor, decoded.type, decoded.record);
	}
	fwrite(encoder.block, 1, encoder_finish(&encoder, sequence), out);
	decoder_destroy(decoder);
	fclose(in);
	fclose(out);
	replay(bytes, size);
}
