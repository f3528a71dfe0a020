// A function's instructions, with arrows for the jumps among them.

const JUMP_LANES_MAX = 6;

// Short jumps take the lanes nearest to the code. A jump that finds no free lane has only its two ends drawn.
function placeJumps(instructions) {
	const lanes = Array.from({ length: JUMP_LANES_MAX }, () => []);

	return instructions.flatMap(({ jump: to }, from) => instructions[to] ? [{ from, to, top: Math.min(from, to), bottom: Math.max(from, to) }] : [])
		.sort((a, b) => (a.bottom - a.top) - (b.bottom - b.top)).map(jump => {
			const lane = lanes.findIndex(taken => taken.every(other => other.bottom < jump.top || other.top > jump.bottom));

			lanes[lane]?.push(jump);
			return { ...jump, lane };
		});
}

// For each instruction, the strokes that pass it. A jump backwards is most often a loop's, and stands out.
function jumpStrokes(instructions) {
	const strokes = instructions.map(() => []);

	for (const { from, to, top, bottom, lane } of placeJumps(instructions)) {
		const add = (row, part) => strokes[row].push(styled(el(`i.${part}${to <= from ? '.back' : ''}`), { width: `${11 + lane * 6}px` }));

		add(to, 'head');
		add(top, lane < 0 ? 'end' : 'top-end');
		add(bottom, lane < 0 ? 'end' : 'bottom-end');
		for (let row = top + 1; lane >= 0 && row < bottom; row++)
			add(row, 'past');
	}
	return strokes;
}

function assemblyPane(view) {
	const { annotation, measure } = view, { instructions } = annotation, strokes = jumpStrokes(instructions);
	const columns = knownColumns(instructions, [['latency', 'Latency', String], ['throughput', 'Throughput', String], ['ports', 'Ports', String]]);
	const isNewlyInlined = (each, i) => String(each.inlined) !== String(instructions[i - 1]?.inlined);
	const jumpLink = each => button(each[view.syntax], () => {
		pane.querySelectorAll('.linked').forEach(row => row.classList.remove('linked'));
		rows[each.jump].classList.add('linked');
		scrollPaneTo(pane, rows[each.jump]);
	}, { class: 'link' });
	const rows = instructions.map((each, i) => el(each.starts_range ? 'tr.after-gap' : 'tr',
		{ 'data-count': interestOf(each, view), ...each.line && { 'data-line': `${each.block}:${each.line}` } },
		heatCell(each[measure], annotation[measure]), el('td.quiet', each.address.replace(/^0x/, '')), el('td.jumps', strokes[i]),
		el('td.text', instructions[each.jump] ? jumpLink(each) : each[view.syntax], each.target && el('span.quiet.target', { title: each.target }, ` <${each.target}>`),
			each.host && el('small.tag', `in ${each.host}`), isNewlyInlined(each, i) && inlinedNote(each), calleesNote(each, view), waitsNote(each)),
		columns.map(([, cell]) => cell(each))));
	const pane = codePane('assembly', ['Share', 'Address', '', 'Instruction', ...columns.map(([heading]) => heading)], rows);

	return pane;
}
