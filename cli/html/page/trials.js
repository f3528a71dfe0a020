// A/B runs, and the placement of threads.

const TRIAL_VERDICTS = new Map([
	['b-faster', ['B is faster', 'better']],
	['b-slower', ['B is slower', 'worse']],
	['no-sure-difference', ['no sure difference', '']],
	['too-few-blocks', ['too few blocks to tell', '']],
]);

const lastOf = (shown, total) => total > shown.length && el('p.quiet', `The last ${shown.length} of ${formatCount(total)}.`);

function trialTable({ a, b, mean_change: meanChange, p99_change: p99Change }) {
	const percentage = value => signed(value) && `${signed(value)}%`;
	const exactMs = whenKnown(ms => `${rounded(ms, 2)} ms`), fps = whenKnown(rate => `${formatFigure(rate)} fps`);
	const row = (title, key, format, change) => [title, format(a?.[key]), format(b?.[key]),
		change && [percentage(change.percent), interval(percentage(change.low), percentage(change.high))]];

	return a?.frames > 0 && table(['Figure', '#A', '#B', '#Change, with its 95% interval'], [
		row('Mean frame time', 'mean_ms', exactMs, meanChange),
		row('99th percentile', 'p99_ms', exactMs, p99Change),
		row('Average', 'fps', fps),
		row('1% low', 'low_1', fps),
		row('Stutters', 'stutters', formatCount),
		row('Frames', 'frames', formatCount),
	]);
}

function trialPart(trial) {
	const [words, tone] = TRIAL_VERDICTS.get(trial.verdict) ?? [];

	return el('div.trial',
		el('h3', 'Trial ', formatCount(trial.trial), words && [': ', el('span', { 'data-verdict': tone }, words)]),
		el('p', [trial.text]),
		el('dl.facts', el('dt', 'A'), el('dd', [trial.a?.options]), el('dt', 'B'), el('dd', [trial.b?.options]),
			trial.block_s > 0 && [el('dt', 'Blocks'), el('dd', `${trial.block_s} s each, in the order A B B A`)]),
		trialTable(trial));
}

function trialsSection(report) {
	const trials = listOf(report.ab);

	return trials.length > 0 && section('trials', 'A/B runs', lastOf(trials, report.ab_count), trials.map(trialPart));
}

function placementSection(report) {
	const changes = listOf(report.placement);

	return changes.length > 0 && section('placement', 'Placement', lastOf(changes, report.placement_count),
		table(['#Time', 'What was done'], changes.map(({ t, text }) => [formatClock(t ?? 0), text])));
}
