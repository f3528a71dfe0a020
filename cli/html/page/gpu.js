// What the GPU was given and when it was idle, for the run, a frame or a zone.

const TURNS_MARK = ' *';

// Like entriesOf, but for numbers, and a measured 0 is kept.
const figuresOf = value => value && typeof value === 'object' ? Object.entries(value).filter(pair => Number.isFinite(pair[1])) : [];
const counterInfo = name => data.report.counter_info?.[name] ?? {};

const factList = facts => {
	const known = facts.filter(([, value]) => isShown(value));

	return known.length > 0 && el('dl.facts.figures', known.map(([name, value]) => [el('dt', name), el('dd', [value])]));
};

function formatCounter(name, value) {
	const { unit = 'count' } = counterInfo(name);

	if (!Number.isFinite(value))
		return undefined;
	if (name === 'clipped_share')
		return formatShare(value);
	if (unit === 'bytes' || unit === 'bytes/s')
		return formatSize(value) + (unit === 'bytes' ? '' : '/s');
	if (unit === 'ns' && value >= 1000)
		return formatFineMs(value / 1e6);

	const number = Math.abs(value) >= 1000 || (unit === 'count' && Number.isInteger(value)) ? formatCount(value) : formatFigure(value);

	return unit === 'count' || unit === 'ratio' ? number : `${number} ${unit}`;
}

// A table for each category. `columns` are [heading, counters], and the first decides the rows.
// The space keeps a category that starts with # from being taken for a column of numbers.
function countersView(columns) {
	const names = figuresOf(columns[0][1]).map(([name]) => name), categoryOf = name => String(counterInfo(name).category ?? 'Counters');
	const takesTurns = name => counterInfo(name).takes_turns === true;
	const nameCell = name => [name, takesTurns(name) &&
		el('span.turns', { title: `Gathered in ${formatCount(counterInfo(name).frames) ?? 'some'} frames of the run` }, TURNS_MARK)];

	return names.length > 0 && [
		el('div.groups', [...new Set(names.map(categoryOf))].map(category =>
			table([` ${category}`, ...columns.map(([heading]) => `#${heading}`)], names.filter(name => categoryOf(name) === category)
				.map(name => [nameCell(name), ...columns.map(([, counters]) => formatCounter(name, counters?.[name]))])))),
		names.some(takesTurns) && el('p.quiet', `${TURNS_MARK} Gathered in turns: measured only in some frames.`),
	];
}

// `busyMs` is the GPU's time in each of the frames.
function idleView(idle, busyMs) {
	if (!(idle?.frames > 0))
		return undefined;

	const pieces = [
		['busy', busyMs, 'var(--gpu-time)'],
		['starved, with nothing submitted', idle.starved_ms / idle.frames, 'var(--frame)'],
		['queued, with a batch waiting', idle.queued_ms / idle.frames, 'var(--side-1)'],
	].filter(([, ms]) => Number.isFinite(ms)).map(([name, ms, colour]) => ({ ms, colour, label: `${formatFineMs(ms)} ${name}` }));
	const wholeMs = sum(pieces.map(piece => piece.ms)), longest = ms => ms > 0 && `, longest ${formatFineMs(ms)}`;

	return [
		bar(pieces.filter(piece => piece.ms > 0).map(piece => ({ ...piece, share: piece.ms / wholeMs }))),
		el('p.legend', pieces.map(piece => keyed(piece.colour, piece.label))),
		factList([
			['Gaps over 0.5 ms', idle.gaps >= 0 && [formatCount(idle.gaps), idle.frames > 1 && ` in ${formatCounted(idle.frames, 'frame')}`,
				idle.gaps > 0 && longest(idle.longest_ms)]],
			['Submit to start', idle.start_delay_ms >= 0 && ['mean ', formatFineMs(idle.start_delay_ms), longest(idle.longest_start_delay_ms)]],
		]),
	];
}

function recordingView(recording) {
	return factList([
		['CPU time', formatFineMs(recording?.ms)],
		...figuresOf(recording?.inside).map(([kind, ms]) => [`Inside ${kind}`, formatFineMs(ms)]),
		['Slowest command', recording?.slowest && [String(recording.slowest), ' ', formatFineMs(recording.slowest_ms)]],
	]);
}

function gpuSection(report) {
	const views = [
		titled('Idle time, in a mean frame', idleView(report.gpu_idle, report.gpu_ms)),
		titled('Recording commands, in a mean frame', recordingView(report.recording)),
		titled('Counts and counters', countersView([['Per frame', report.counters]])),
	].filter(isShown);

	return views.length > 0 && section('gpu', 'GPU', views);
}
