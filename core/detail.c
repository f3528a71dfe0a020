#include "core/detail.h"

#include <string.h>

#include "base/text.h"

/* One thread's calls that count towards one cause. */
struct cause_calls {
	struct tally kinds[CALL_KIND_COUNT];
	const struct tally *longest; /* NULL if there were none. */
};

static void gather_calls(const struct frame *frame, int32_t tid, enum cause cause, struct cause_calls *calls)
{
	*calls = (struct cause_calls){ 0 };
	for (const struct tally *tally = frame->tallies; tally; tally = tally->next) {
		/* A wait for the GPU may be made in any call that needs it to finish. */
		bool counts = call_cause(tally->kind) == cause ||
		              (cause == CAUSE_GPU && (tally->kind == CALL_DISPLAY || tally->kind == CALL_SUBMIT));

		if (tally->tid != tid || !counts)
			continue;
		calls->kinds[tally->kind] = *tally;
		if (tally->function && (!calls->longest || tally->mark.longest_ns > calls->longest->mark.longest_ns))
			calls->longest = tally;
	}
}

static void separate(struct text *text)
{
	if (text->length)
		text_add(text, ", ");
}

static void add_mark(struct text *text, const struct work_mark *mark, const char *noun)
{
	if (!mark->count)
		return;
	separate(text);
	text_add_counted(text, mark->count, noun);
	if (mark->bytes) {
		text_add(text, " of ");
		text_add_size(text, mark->bytes);
	}
}

static void add_longest(struct text *text, const struct cause_calls *calls)
{
	if (!calls->longest)
		return;
	text_add(text, text->length ? ", the longest " : "");
	text_add_duration(text, calls->longest->mark.longest_ns);
	text_format(text, " in %s", calls->longest->function);
}

static void describe_compiles(const struct cause_calls *calls, struct text *brief, struct text *detail)
{
	const struct work_mark *pipelines = &calls->kinds[CALL_PIPELINE].mark, *shaders = &calls->kinds[CALL_SHADER].mark;

	if (pipelines->count || shaders->count)
		text_add_counted(brief, pipelines->count ? pipelines->count : shaders->count, "compile");
	add_mark(detail, pipelines, "pipeline");
	add_mark(detail, shaders, "shader module");
	add_longest(detail, calls);
}

static void describe_resources(const struct cause_calls *calls, struct text *brief, struct text *detail)
{
	if (calls->kinds[CALL_ALLOCATION].mark.bytes)
		text_add_size(brief, calls->kinds[CALL_ALLOCATION].mark.bytes);
	add_mark(detail, &calls->kinds[CALL_ALLOCATION].mark, "allocation");
	add_mark(detail, &calls->kinds[CALL_MAP].mark, "map");
	add_mark(detail, &calls->kinds[CALL_CREATION].mark, "new resource");
	add_mark(detail, &calls->kinds[CALL_UPKEEP].mark, "bind, flush or free call");
	add_longest(detail, calls);
}

void detail_write(const struct evidence *evidence, const struct history *at_fault, struct slow_frame *slow)
{
	struct text brief = TEXT_ON(slow->brief), detail = TEXT_ON(slow->detail);
	struct cause_calls calls;

	if (at_fault) {
		slow->tid = at_fault->tid;
		memcpy(slow->thread, at_fault->name, sizeof(slow->thread));
	}
	gather_calls(evidence->frame, slow->tid, slow->cause, &calls);
	switch (slow->cause) {
	case CAUSE_PIPELINE:
		describe_compiles(&calls, &brief, &detail);
		break;
	case CAUSE_RESOURCE:
		describe_resources(&calls, &brief, &detail);
		break;
	case CAUSE_CPU:
		text_add_duration(&detail, slow->parts.ns[CAUSE_CPU]);
		text_add(&detail, " in the game's own code");
		break;
	case CAUSE_UNATTRIBUTED:
		text_add(&detail, "nothing that was seen explains a quarter of the excess");
		break;
	default:
		add_longest(&detail, &calls);
		break;
	}
	if (!detail.length)
		text_add_duration(&detail, slow->parts.ns[slow->cause]);
}
