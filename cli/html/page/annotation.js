// One function's samples by line and by instruction, from what `culprit annotate --json` prints.

// The reader's choices, which persist from one function to the next.
const annotationChoices = { panes: 0, samples: 0, syntax: 0 };

const shellQuoted = text => /^[\w@.:/+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

function annotateCommand(named, inSlowFrames) {
	const name = named.module ? `${named.name}@${named.module}` : named.name;

	return el('code', `culprit annotate ${inSlowFrames ? '--slow ' : ''}${shellQuoted(name)} ${shellQuoted(data.code.run)}`);
}

// The colour rises faster than the share, so that a line with a few percent shows.
function heatCell(count, whole) {
	const cell = el('td.number.heat', { title: formatCounted(count ?? 0, 'sample') }, count > 0 && formatShare(count / whole));

	return count > 0 ? styled(cell, { background: `color-mix(in srgb, var(--grew) ${percent(Math.sqrt(count / whole))}, transparent)` }) : cell;
}

// Shows how the samples of a call divide among its callees.
function calleesNote(item, view) {
	return listOf(item.callees).length > 0 && el('div.callees', item.callees.map(callee =>
		el('span', `→ ${formatShare(callee.total / view.annotation.total)} `, functionLink(functionNamed(callee.name, callee.module), view.choose))));
}

const waitsNote = item => item.waits > 0 &&
	el('div.callees', el('span', el('mark', `${formatMs(item.waited_ms)} blocked, in ${formatCounted(item.waits, 'wait')}`)));

// A pane first scrolls to the row for which this value is highest.
const interestOf = (item, { annotation, measure }) => (annotation.total > 0 ? item[measure] : item.waited_ms) ?? 0;

const inlinedNote = item => item.inlined?.length > 0 &&
	el('small.tag', { title: ['Inlined here:', ...item.inlined, item.inlined_at].filter(isShown).join('\n') }, item.inlined.join(', '));

// `candidates` are [key, heading, format]. Returns [heading, cell] for each key that some item has.
const knownColumns = (items, candidates) => candidates.filter(([key]) => items.some(item => item[key] !== undefined))
	.map(([key, heading, format]) => [heading, item => el(typeof item[key] === 'string' ? 'td.quiet' : 'td.number.quiet',
		[item[key] !== undefined && format(item[key])])]);

function codePane(kind, headings, rows) {
	return el(`div.code.${kind}`, { tabindex: 0, role: 'region', 'aria-label': kind },
		el('table', el('thead', el('tr', headings.map(heading => el('th', { scope: 'col' }, heading)))), el('tbody', rows)));
}

function sourcePane(view) {
	const { annotation, measure } = view, formatPercent = value => formatShare(value / 100);
	const columns = knownColumns(annotation.source.flatMap(block => block.lines), [['ipc', 'IPC', formatFigure],
		['cache_miss_percent', 'Cache misses', formatPercent], ['branch_miss_percent', 'Branch misses', formatPercent]]);

	return codePane('source', ['Share', ...columns.map(([heading]) => heading), 'Line', 'Source'], annotation.source.map((block, i) => [
		el('tr.file', el('td', { colspan: columns.length + 3, title: `${block.function}\n${block.file}` },
			block.file.split('/').at(-1), inlinedTag(block.is_inlined), ' ', el('b', block.function))),
		block.lines.map((line, row) => el(line.line > block.lines[row - 1]?.line + 1 ? 'tr.after-gap' : 'tr',
			{ 'data-line': `${i}:${line.line}`, 'data-count': interestOf(line, view) },
			heatCell(line[measure], annotation[measure]), columns.map(([, cell]) => cell(line)), el('td.number.quiet', line.line),
			el('td.text', [line.text], inlinedNote(line), calleesNote(line, view), waitsNote(line)))),
	]));
}

function scrollPaneTo(pane, row) {
	if (row && (row.offsetTop < pane.scrollTop + row.offsetHeight || row.offsetTop + row.offsetHeight > pane.scrollTop + pane.clientHeight))
		pane.scrollTop = row.offsetTop - pane.clientHeight / 3;
}

const hottestOf = rows => [...rows].reduce((best, row) => best && +best.dataset.count >= +row.dataset.count ? best : row, undefined);

// Pointing at a line or an instruction marks all that belong together, and brings them into view in the other pane.
function linkPanes(panes) {
	for (const pane of panes) {
		new ResizeObserver((_, observer) => {
			scrollPaneTo(pane, hottestOf(pane.querySelectorAll('[data-count]')));
			observer.disconnect();
		}).observe(pane);
		pane.addEventListener('pointerover', event => {
			const line = event.target.closest('tr')?.dataset.line;

			for (const each of panes) {
				const linked = line ? each.querySelectorAll(`[data-line="${line}"]`) : [];

				each.querySelectorAll('.linked').forEach(row => row.classList.remove('linked'));
				linked.forEach(row => row.classList.add('linked'));
				if (each !== pane)
					scrollPaneTo(each, hottestOf(linked));
			}
		});
	}
	return el(panes.length > 1 ? 'div.panes.both' : 'div.panes', panes);
}

function inlinedTable({ annotation, measure, choose }) {
	return table(['Inlined here', '#Samples', '#Share'], listOf(annotation.inlined).map(each => [
		el('div.name', functionLink(functionNamed(each.name, annotation.module), choose)),
		formatCount(each[measure] ?? 0), formatShare((each[measure] ?? 0) / annotation[measure])]));
}

function annotationView(named, inSlowFrames, choose) {
	const held = data.code.annotations.filter(each => each.name === named.name && each.module === named.module);

	// A name in brackets, such as [generated code], belongs to no file.
	if (/^\[.*\]$/.test(named.name))
		return el('p.quiet', 'It has no code to show.');
	if (held.length === 0)
		return el('div.annotation', el('p.quiet', `The page holds the code of ${formatCounted(data.code.functions, 'function')}. For this one, run:`),
			annotateCommand(named, inSlowFrames));

	const body = el('div'), remembered = (name, choices) => {
		const choice = createChoice(name, choices, () => {
			annotationChoices[name] = choice.element.selectedIndex;
			draw();
		});

		choice.element.selectedIndex = annotationChoices[name];
		return choice;
	};
	const scope = createChoice('scope', held.sort((a, b) => (b.only_slow === inSlowFrames) - (a.only_slow === inSlowFrames))
		.map(each => [each.only_slow ? 'Slow frames' : 'Whole run', each]), draw);
	const panes = remembered('panes', [['Source and assembly', 'both'], ['Source', 'source'], ['Assembly', 'assembly']]);
	const measure = remembered('samples', [['With callees', 'total'], ['Own samples', 'self']]);
	const syntax = remembered('syntax', [['Intel', 'text'], ['AT&T', 'att_text']]);

	function draw() {
		const annotation = scope.value(), view = { annotation, choose, measure: measure.value(), syntax: syntax.value() };
		const hasSource = listOf(annotation.source).length > 0, hasAssembly = listOf(annotation.instructions).length > 0;

		panes.element.hidden = !hasSource || !hasAssembly;
		body.replaceChildren(el('div',
			el('p.quiet', `${formatCounted(annotation.self, 'sample')} of its own and ${formatCount(annotation.total)} with its callees, ` +
				`of ${formatCount(annotation.selected)} in ${annotation.only_slow ? 'the slow frames' : 'the whole run'}, on all threads.`),
			linkPanes([hasSource && (panes.value() !== 'assembly' || !hasAssembly) && sourcePane(view),
				hasAssembly && (panes.value() !== 'source' || !hasSource) && assemblyPane(view)].filter(isShown)),
			annotation.timings_for && el('p.quiet', 'Latency and throughput are llvm-mca’s cycles, for ' +
				`${annotation.timings_for === 'this processor' ? 'the processor that wrote this page' : annotation.timings_for}.`),
			annotation.notes.map(note => el('p.quiet', note)), el('div.tall', inlinedTable(view))));
	}

	draw();
	return el('div.annotation', el('h4', 'Code'), el('div.toolbar', [scope, panes, measure, syntax].map(choice => choice.element)), body);
}
