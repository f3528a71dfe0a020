#include "recording/observations/decoder.h"

#include <math.h>
#include <stdlib.h>

#include "recording/observations/encoder.h"

#define FILE_LISTS_MAX 128
#define FILE_NAMES_MAX 64
#define FILE_TYPES_MAX 256
#define FILE_FIELDS_MAX 4096
#define AMOUNT_MAX (INT64_C(1) << 48)
#define CLOCK_MAX (INT64_C(1) << 58)

/* Each of these three is as the file has it. `own` is this version's counterpart, or NULL. */

struct file_list {
	const char *name;
	const struct enum_names *own;
	size_t count;
	size_t values[FILE_NAMES_MAX]; /* This version's for each name, or its count if it has none. */
};

struct file_field {
	const struct field *own;
	enum field_form form;
	bool is_array;
	const struct file_list *list;
};

struct file_type {
	const struct record_type *own;
	const struct file_field *fields;
	size_t field_count;
	bool is_in_block;
	void *last; /* Its last record in this block, unchecked. */
};

struct decoder {
	FILE *file;
	struct text *problem;
	char unknown[128];
	size_t list_count, type_count, field_count;
	struct file_list lists[FILE_LISTS_MAX];
	struct file_type types[FILE_TYPES_MAX];
	struct file_field fields[FILE_FIELDS_MAX];
	char head[SCHEMA_BYTES_MAX];

	uint8_t block[BLOCK_HEADER_BYTES + BLOCK_BYTES_MAX];
	const uint8_t *at, *end;
	bool is_damaged;
	void *checked; /* The record that was given out. */
};

/* The schema */

static void note_unknown(struct decoder *decoder, const char *name)
{
	if (!decoder->unknown[0])
		TEXT_COPY_PLAIN(decoder->unknown, name);
}

static bool parse_list(struct decoder *decoder, char *words)
{
	if (decoder->list_count == FILE_LISTS_MAX || !words)
		return false;

	struct file_list *list = &decoder->lists[decoder->list_count++];

	list->name = strsep(&words, " ");
	for (const struct enum_names *const *own = all_enum_names; *own; own++)
		if (strcmp((*own)->name, list->name) == 0)
			list->own = *own;
	for (const char *name; list->own && (name = strsep(&words, " ")); list->count++) {
		size_t value = 0;

		if (list->count == FILE_NAMES_MAX)
			return false;
		while (value < list->own->count && strcmp(enum_names_at(list->own, value), name) != 0)
			value++;
		if (value == list->own->count)
			note_unknown(decoder, name);
		list->values[list->count] = value;
	}
	return true;
}

/* NAME:FORM, with an "s" after the form of an array, and perhaps :LIST. */
static bool parse_field(struct decoder *decoder, const struct record_type *type, char *word, struct file_field *field)
{
	const char *name = strsep(&word, ":"), *form = strsep(&word, ":");

	while (form && field->form < FORM_COUNT &&
	       strncmp(form, form_names[field->form], strlen(form_names[field->form])) != 0)
		field->form++;
	if (!form || field->form == FORM_COUNT)
		return false;
	field->is_array = form[strlen(form_names[field->form])] == 's';
	for (size_t i = 0; word && i < decoder->list_count; i++)
		if (strcmp(decoder->lists[i].name, word) == 0)
			field->list = &decoder->lists[i];
	for (size_t i = 0; type && i < type->field_count; i++) {
		const struct field *own = &type->fields[i];

		if (strcmp(own->name, name) == 0 && own->form == field->form && (own->count > 0) == field->is_array &&
		    (word ? field->list && field->list->own && field->list->own == own->names : !own->names))
			field->own = own;
	}
	if (!field->own)
		note_unknown(decoder, name);
	return !field->is_array || field->form <= FORM_DOUBLE;
}

static bool parse_type(struct decoder *decoder, char *words)
{
	if (decoder->type_count == FILE_TYPES_MAX || !words)
		return false;

	struct file_type *type = &decoder->types[decoder->type_count++];
	const char *name = strsep(&words, " ");

	for (size_t i = 0; i < RECORD_TYPE_COUNT; i++)
		if (strcmp(record_types[i].name, name) == 0)
			type->own = &record_types[i];
	if (!type->own)
		note_unknown(decoder, name);
	type->fields = &decoder->fields[decoder->field_count];
	for (char *word; (word = strsep(&words, " ")); type->field_count++)
		if (decoder->field_count == FILE_FIELDS_MAX ||
		    !parse_field(decoder, type->own, word, &decoder->fields[decoder->field_count++]))
			return false;
	return !type->own || (type->last = malloc(type->own->bytes));
}

/* Each line stays in `head`. Gives the problem, or NULL. */
static const char *read_head(struct decoder *decoder)
{
	char *line = decoder->head, *end = line + sizeof(decoder->head);

	if (!fgets(line, 64, decoder->file) || strncmp(line, OBSERVATIONS_MAGIC, strlen(OBSERVATIONS_MAGIC)) != 0)
		return " holds no observations of Culprit's";
	if (strtol(line + strlen(OBSERVATIONS_MAGIC), NULL, 10) > OBSERVATIONS_VERSION)
		return " was written by a newer Culprit, which is needed to replay it";
	for (;;) {
		if (end - line < 2 || !fgets(line, (int)(end - line), decoder->file) || !strchr(line, '\n'))
			return feof(decoder->file) ? " is cut short before its first observation" : " has a damaged head";
		if (line[0] == '\n')
			return NULL;

		char *words = line;

		line += strlen(line);
		line[-1] = '\0';

		const char *keyword = strsep(&words, " ");

		if (strcmp(keyword, "names") == 0    ? !parse_list(decoder, words)
		    : strcmp(keyword, "record") == 0 ? !parse_type(decoder, words)
		                                     : true)
			return " has a damaged head";
	}
}

struct decoder *decoder_create(FILE *file, struct text *problem)
{
	struct decoder *decoder = calloc(1, sizeof(*decoder));
	const char *failure = " cannot be read: out of memory";
	size_t most_bytes = 0;

	for (size_t i = 0; i < RECORD_TYPE_COUNT; i++)
		most_bytes = MAX(most_bytes, record_types[i].bytes);
	if (decoder && (decoder->checked = malloc(most_bytes))) {
		decoder->file = file;
		decoder->problem = problem;
		failure = read_head(decoder);
	}
	if (!failure)
		return decoder;
	text_add(problem, failure);
	decoder_destroy(decoder);
	return NULL;
}

void decoder_destroy(struct decoder *decoder)
{
	if (!decoder)
		return;
	for (size_t i = 0; i < decoder->type_count; i++)
		free(decoder->types[i].last);
	free(decoder->checked);
	free(decoder);
}

const char *decoder_unknown(const struct decoder *decoder)
{
	return decoder->unknown;
}

/* Records */

static uint64_t take_number(struct decoder *decoder)
{
	uint64_t number = 0;

	for (unsigned shift = 0; shift < 64 && decoder->at < decoder->end; shift += 7) {
		number |= (uint64_t)(*decoder->at & 0x7F) << shift;
		if (!(*decoder->at++ & 0x80))
			return number;
	}
	decoder->is_damaged = true;
	return 0;
}

static void store(const struct field *field, void *record, size_t index, uint64_t value)
{
	uint32_t word = (uint32_t)value;
	uint16_t half = (uint16_t)value;
	uint8_t byte = (uint8_t)value;
	const void *narrowed = field->bytes == sizeof(value)  ? (const void *)&value
	                       : field->bytes == sizeof(word) ? (const void *)&word
	                       : field->bytes == sizeof(half) ? (const void *)&half
	                                                      : &byte;

	memcpy((char *)record + field->offset + index * field->bytes, narrowed, field->bytes);
}

/* `field` is NULL for a value that is passed over. */
static void take_change(struct decoder *decoder, const struct field *field, void *record, size_t index)
{
	uint64_t change = take_number(decoder);

	if (field)
		store(field, record, index, field_load(field, record, index) + (change >> 1 ^ (0 - (change & 1))));
}

static size_t own_value(const struct file_list *list, uint64_t value)
{
	return value < list->count ? list->values[value] : list->own->count;
}

static void take_array(struct decoder *decoder, const struct file_field *field, void *record)
{
	for (uint64_t place; (place = take_number(decoder));) {
		uint64_t index = field->own && field->list ? own_value(field->list, place - 1) : place - 1;

		take_change(decoder, field->own && index < field->own->count ? field->own : NULL, record, (size_t)index);
	}
}

static void take_text(struct decoder *decoder, const struct field *field, void *record)
{
	uint64_t offset = take_number(decoder);
	const uint8_t *text = offset == TEXT_FOLLOWS                              ? decoder->at
	                      : offset < (uint64_t)(decoder->at - decoder->block) ? decoder->block + offset
	                                                                          : decoder->end;
	const uint8_t *terminator = offset == TEXT_EMPTY ? text : memchr(text, 0, (size_t)(decoder->end - text));

	decoder->is_damaged |= !terminator;
	if (terminator && offset == TEXT_FOLLOWS)
		decoder->at = terminator + 1;
	if (terminator && field)
		text_copy_plain((char *)record + field->offset, field->bytes, offset == TEXT_EMPTY ? "" : (const char *)text);
}

static void store_name(const struct file_field *field, void *record, uint64_t value)
{
	const struct enum_names *own = field->own->names;
	uint64_t set = 0;

	for (size_t bit = 0; bit < (field->form == FORM_SET ? FILE_NAMES_MAX : 1); bit++) {
		size_t named = own_value(field->list, field->form == FORM_SET ? bit : value);

		named = named < own->count ? named : own->unknown;
		if (field->form == FORM_NAME)
			set = named;
		else if (value >> bit & 1 && named < own->count)
			set |= UINT64_C(1) << named;
	}
	store(field->own, record, 0, set);
}

static void take_field(struct decoder *decoder, const struct file_field *field, void *record)
{
	if (field->is_array) {
		take_array(decoder, field, record);
	} else if (field->form == FORM_TEXT) {
		take_text(decoder, field->own, record);
	} else if (field->form == FORM_NAME || field->form == FORM_SET) {
		uint64_t value = take_number(decoder);

		if (field->own)
			store_name(field, record, value);
	} else {
		take_change(decoder, field->own, record, 0);
	}
}

static void take_record(struct decoder *decoder, struct file_type *type)
{
	const uint8_t *changed = decoder->at;

	if ((size_t)(decoder->end - changed) < (type->field_count + 7) / 8) {
		decoder->is_damaged = true;
		return;
	}
	decoder->at += (type->field_count + 7) / 8;
	/* A block starts from the writer's zeros, and its first names need not be this version's. */
	if (type->own && !type->is_in_block) {
		memset(type->last, 0, type->own->bytes);
		for (size_t i = 0; i < type->field_count; i++)
			if (type->fields[i].own && type->fields[i].form == FORM_NAME)
				store_name(&type->fields[i], type->last, 0);
		type->is_in_block = true;
	}
	for (size_t i = 0; i < type->field_count; i++)
		if (changed[i / 8] >> i % 8 & 1)
			take_field(decoder, &type->fields[i], type->last);
}

static double limit_real(const struct field *field, double value)
{
	double most = field->range == RANGE_SHARE ? 1 : field->range == RANGE_ANY ? 1e30 : (double)AMOUNT_MAX;

	return isfinite(value) ? CLAMP(value, field->range == RANGE_SHARE ? 0 : -most, most) : 0;
}

static uint64_t limit(const struct field *field, uint64_t bits)
{
	int64_t most = field->range == RANGE_AMOUNT ? AMOUNT_MAX : CLOCK_MAX;
	uint32_t word = (uint32_t)bits;
	float narrow;
	double wide;

	if (field->form == FORM_FLOAT) {
		narrow = (float)limit_real(field, *(float *)memcpy(&narrow, &word, sizeof(narrow)));
		return *(uint32_t *)memcpy(&word, &narrow, sizeof(word));
	}
	if (field->form == FORM_DOUBLE) {
		wide = limit_real(field, *(double *)memcpy(&wide, &bits, sizeof(wide)));
		return *(uint64_t *)memcpy(&bits, &wide, sizeof(bits));
	}
	if (field->range == RANGE_BOOL)
		return bits != 0;
	if (field->range == RANGE_ANY || (field->range == RANGE_OPEN && bits == INT64_MAX))
		return bits;
	return field->is_signed ? (uint64_t)CLAMP((int64_t)bits, -most, most) : MIN(bits, (uint64_t)most);
}

/* False if the record has a name that this version can do nothing with. */
static bool check_record(const struct record_type *type, void *record)
{
	for (const struct field *field = type->fields; field < type->fields + type->field_count; field++) {
		if (field->form == FORM_NAME && field_load(field, record, 0) >= field->names->count)
			return false;
		for (size_t i = 0; field->form <= FORM_DOUBLE && i < MAX(field->count, 1); i++)
			store(field, record, i, limit(field, field_load(field, record, i)));
	}
	return true;
}

static uint32_t word_at(const uint8_t *at)
{
	return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static bool read_block(struct decoder *decoder)
{
	uint8_t *records = decoder->block + BLOCK_HEADER_BYTES;
	size_t header_bytes = fread(decoder->block, 1, BLOCK_HEADER_BYTES, decoder->file);
	size_t length = word_at(decoder->block + 4);

	if (!header_bytes && !ferror(decoder->file))
		return false;
	if (header_bytes < BLOCK_HEADER_BYTES ||
	    (length <= BLOCK_BYTES_MAX && fread(records, 1, length, decoder->file) < length)) {
		text_add(decoder->problem, ferror(decoder->file) ? " cannot be read to its end" : " is cut short");
		return false;
	}
	decoder->is_damaged = length > BLOCK_BYTES_MAX || word_at(decoder->block) != block_checksum(decoder->block, length);
	decoder->at = records;
	decoder->end = records + MIN(length, BLOCK_BYTES_MAX);
	for (size_t i = 0; i < decoder->type_count; i++)
		decoder->types[i].is_in_block = false;
	return true;
}

bool decoder_next(struct decoder *decoder, struct decoded *decoded)
{
	while (!decoder->is_damaged) {
		if (decoder->at == decoder->end) {
			if (!read_block(decoder))
				return false;
			continue;
		}

		uint64_t number = take_number(decoder);
		struct file_type *type = number < decoder->type_count ? &decoder->types[number] : NULL;

		decoder->is_damaged |= !type;
		if (type)
			take_record(decoder, type);
		if (decoder->is_damaged || !type || !type->own ||
		    !check_record(type->own, memcpy(decoder->checked, type->last, type->own->bytes)))
			continue;
		*decoded =
			(struct decoded){ (size_t)(type->own - record_types), decoder->checked, word_at(decoder->block + 8) };
		if (decoded->type < OBSERVATION_KIND_COUNT)
			((struct observation *)decoder->checked)->kind = (enum observation_kind)decoded->type;
		return true;
	}
	text_add(decoder->problem, " is damaged");
	return false;
}
