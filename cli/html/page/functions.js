// The sortable table of functions, and one function's callers and callees.

const FUNCTION_ROWS = 12;
const NEIGHBOURS_MAX = 8;

const formatGrowth = whenKnown(ms => Math.abs(ms) < 0.005 ? '' : `${ms > 0 ? '+' : '−'}${formatMs(Math.abs(ms))}`);
const functionLink = (named, choose) => button(named.name, () => choose(named), { class: 'link', title: named.name });
const inlinedTag = isInlined => isInlined && el('small.tag', 'inlined');

// Returns [heading, meaning, figure, format] for each column.
function functionColumns(weights) {
	const isCounted = name => samples.events.some(([counted]) => counted === name);
	const ratio = (title, meaning, part, whole, format) => isCounted(part) && isCounted(whole) &&
		[title, meaning, ({ events }) => events[part] / events[whole], format];

	return [
		weights.usual && ['Grew per frame', 'Its own time in a slow frame, less the usual', cost => cost.grew / weights.frames, formatGrowth],
		['Self', 'In its own code', cost => cost.self, ms => ms > 0 && [formatMs(ms), el('span.share', formatShare(ms / weights.total[0]))]],
		['Total', 'With all that it calls', cost => cost.total, ms => [formatMs(ms), el('span.share', formatShare(ms / weights.total[0]))]],
		ratio('IPC', 'Instructions per cycle', 'instructions', 'cycles', formatFigure),
		ratio('Cache misses', 'Of its references to the cache', 'cache_misses', 'cache_references', formatShare),
		ratio('Branch misses', 'Of its branches', 'branch_misses', 'branches', formatShare),
	].filter(isShown);
}

function functionBar({ self, total }, wholeMs) {
	return bar([[self, 'var(--accent)', 'self'], [total - self, tinted('var(--accent)', 0.25), 'callees']].filter(([ms]) => ms > wholeMs / 1e6)
		.map(([ms, colour, label]) => ({ share: ms / wholeMs, colour, label: `${label} ${formatMs(ms)}` })));
}

// Calls `choose(function)` when a function is clicked.
function createFunctionTable(choose) {
	const element = el('div.functions');
	let weights, costs = [], sortedBy, first = 0;

	// Drawing replaces the button that was pressed, so its successor takes the focus.
	const action = (label, act) => button(label, () => {
		act();
		draw();
		[...element.querySelectorAll('button:not(.link)')].find(each => each.textContent === label).focus();
	});

	function draw() {
		const columns = functionColumns(weights), sorted = columns.find(([title]) => title === sortedBy) ?? columns[0];
		const figureOf = cost => sorted[2](cost) || 0, end = Math.min(first + FUNCTION_ROWS, costs.length);
		const earlier = action('Previous', () => { first -= FUNCTION_ROWS; }), later = action('Next', () => { first = end; });

		costs.sort((a, b) => figureOf(b) - figureOf(a) || b.total - a.total);
		earlier.disabled = first === 0;
		later.disabled = end === costs.length;
		element.hidden = costs.length === 0;
		element.replaceChildren(el('div.scroller', el('table',
			el('thead', el('tr', ['Function', 'Module', ''].map(title => el('th', { scope: 'col' }, title)), columns.map(([title, meaning]) =>
				el('th.number', { scope: 'col', title: meaning, 'aria-sort': title === sorted[0] ? 'descending' : 'none' },
					action(title, () => { [sortedBy, first] = [title, 0]; }))))),
			el('tbody', costs.slice(first, end).map(cost => el('tr',
				el('td', el('div.name', functionLink(cost.function, choose), inlinedTag(!cost.function.isEverReal))),
				el('td.module', cost.function.module), el('td', functionBar(cost, weights.total[0])),
				columns.map(([, , figure, format]) => el('td.number', [format(figure(cost))]))))))),
		el('div.toolbar', earlier, later, el('output', `${formatCount(first + 1)}–${formatCount(end)} of ${formatCount(costs.length)}`)));
	}

	return {
		element,
		top: () => costs[0]?.function,
		show(newWeights, chargesInlined) {
			[weights, costs, first] = [newWeights, functionCosts(newWeights, chargesInlined), 0];
			draw();
		},
	};
}

function neighboursTable(title, ranked, wholeMs, choose) {
	const rest = ranked.slice(NEIGHBOURS_MAX), row = (label, ms) => [el('div.name', label), formatMs(ms), formatShare(ms / wholeMs)];

	return el('div', table([title, '#Time', '#Share'], [
		...ranked.slice(0, NEIGHBOURS_MAX).map(([named, ms]) => row([functionLink(named, choose), inlinedTag(!named.isEverReal)], ms)),
		...rest.length > 0 ? [row(el('span.quiet', `${rest.length} more`), sum(rest.map(([, ms]) => ms)))] : [],
	]));
}

function neighboursView(weights, named, choose) {
	const { callers, callees } = neighbours(weights, named);
	const wholeMs = matchingMs(samples.calls[0], weights.total, call => call.function === named);

	return wholeMs > 0 ?
		el('div.pair', neighboursTable('Called by', callers, wholeMs, choose), neighboursTable('Calls', callees, wholeMs, choose)) :
		el('p.quiet', 'It has no samples in this selection.');
}
