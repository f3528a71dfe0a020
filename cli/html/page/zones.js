// The collapsible trees of GPU and CPU zones, each above the chosen zone's details.

// Deeper levels start closed once they would show more rows than this.
const OPEN_ROWS = 16;

const GPU_COLUMNS = [
	['Recording', 'CPU time spent recording it, over the run', zone => formatFineMs(zone.recording_ms)],
	['Delay', 'Mean time from the submit to its start', zone => formatFineMs(zone.delay_ms)],
];
const CPU_COLUMNS = [
	['Running', 'Its thread’s time on a processor', zone => formatFineMs(zone.running_ms)],
	['Waiting', 'Its thread’s other time', zone => zone.waiting && formatFineMs(sum(Object.values(zone.waiting)))],
];

// Returns [heading, meaning, cell] for each column in which some zone has a figure.
function zoneColumns({ nodes, frames, columns }) {
	return [
		['Per frame', 'Its total over all the frames', (_, ms) => formatFineMs(ms / frames)],
		['Total', 'Over the run, with its children', (_, ms) => formatFineMs(ms)],
		['Self', 'Over the run, without its children', zone => formatFineMs(zone.self_ms)],
		['Share', 'Of its parent, or of all the time', zone => formatShare(zone.share)],
		['Calls', 'How often it ran', zone => formatCount(zone.calls)],
		['Mean', 'The mean call', zone => formatFineMs(zone.mean_ms)],
		['Longest', 'The longest call', zone => formatFineMs(zone.max_ms)],
		...columns,
	].filter(([, , cell]) => nodes.some(node => cell(node.zone, node.ms)));
}

function zoneBar({ zone, ms }, wholeMs, colour) {
	const pieces = [[zone.self_ms, colour, 'self'], [ms - zone.self_ms, `color-mix(in srgb, ${colour} 35%, transparent)`, 'children']];

	return bar(pieces.filter(([pieceMs]) => pieceMs > 0).map(([pieceMs, pieceColour, label]) =>
		({ share: pieceMs / wholeMs, colour: pieceColour, label: `${label} ${formatFineMs(pieceMs)}` })));
}

function createZoneTree(tree) {
	const { nodes } = tree, columns = zoneColumns(tree), wholeMs = Math.max(...nodes.map(node => node.ms || 0));
	const body = el('tbody'), details = el('div.zone', { 'aria-live': 'polite' });
	const childrenFit = node => nodes.filter(each => each.parents.length <= node.parents.length + 1).length <= OPEN_ROWS;
	const open = new Set(nodes.filter(node => node.parents.length === 0 || childrenFit(node)));
	const rows = nodes.map(node => el('tr', { 'aria-level': node.parents.length + 1 },
		el('td', indented(node, el('span.twisty'), el('span', node.name))), el('td', zoneBar(node, wholeMs, tree.colour)),
		columns.map(([, , cell]) => el('td.number', [cell(node.zone, node.ms)]))));
	const isVisible = node => node.parents.every(parent => open.has(parent));
	let chosen;

	// The tree is one stop for Tab, and the arrows move within it.
	function showRows(current, focus = true) {
		nodes.forEach((node, i) => {
			rows[i].hidden = !isVisible(node);
			rows[i].tabIndex = node === current ? 0 : -1;
			rows[i].setAttribute('aria-current', node === chosen);
			if (node.children.length > 0)
				rows[i].setAttribute('aria-expanded', open.has(node));
		});
		if (focus)
			rows[nodes.indexOf(current)].focus();
	}

	function choose(node, focus = true) {
		chosen = node;
		node.parents.forEach(parent => open.add(parent));
		details.replaceChildren(el('div', zoneView(node, tree, choose)));
		showRows(node, focus);
	}

	function setOpen(node, isOpen) {
		open[isOpen ? 'add' : 'delete'](node);
		showRows(node);
	}

	function move(node, steps) {
		const visible = nodes.filter(isVisible);

		showRows(visible[clamp(visible.indexOf(node) + steps, 0, visible.length - 1)]);
	}

	function openAll(isOpen) {
		nodes.forEach(node => open[isOpen ? 'add' : 'delete'](node));
		showRows(nodes[0], false);
	}

	const nodeOf = event => nodes[event.target.closest('tr').sectionRowIndex];
	const actions = new Map([
		['Enter', choose], [' ', choose], ['ArrowUp', node => move(node, -1)], ['ArrowDown', node => move(node, 1)],
		['Home', node => move(node, -Infinity)], ['End', node => move(node, Infinity)], ['ArrowRight', node => setOpen(node, true)],
		['ArrowLeft', node => node.children.length > 0 && open.has(node) ? setOpen(node, false) : showRows(node.parents.at(-1) ?? node)],
	]);

	body.addEventListener('click', event => {
		const node = nodeOf(event);

		if (event.target.matches('[aria-expanded] .twisty'))
			setOpen(node, !open.has(node));
		else
			choose(node);
	});
	body.addEventListener('keydown', event => {
		if (!actions.has(event.key))
			return;
		actions.get(event.key)(nodeOf(event));
		event.preventDefault();
	});
	body.append(...rows);
	choose(nodes[0], false);

	return [
		el('div.toolbar', button('Open all', () => openAll(true)), button('Close all', () => openAll(false)),
			el('span.hint', 'The solid part of a bar is self time. ', ['↑', '↓', '←', '→', 'Enter'].map(key => el('kbd', key)))),
		el('div.scroller.tall', el('table.tree', { role: 'treegrid' },
			el('thead', el('tr', el('th', { scope: 'col', colspan: 2 }, 'Zone'),
				columns.map(([heading, meaning]) => el('th.number', { scope: 'col', title: meaning }, heading)))), body)),
		details,
	];
}

function zonesSection(id, title, { zones, dropped, omitted, ...tree }) {
	const nodes = zoneNodes(zones);

	return nodes.length > 0 && section(id, title,
		dropped > 0 && el('p.caveat', `Past a limit, and counted as their parents’ own time: ${formatCounted(dropped, 'call')}.`),
		omitted > 0 && el('p.caveat', `Left out of the recording: the lightest ${formatCounted(omitted, 'zone')}.`),
		createZoneTree({ ...tree, nodes }));
}

const gpuZonesSection = report => zonesSection('gpu-zones', 'GPU zones', {
	zones: report.zones, frames: report.zone_frames, dropped: report.zones_dropped, omitted: report.zones_omitted,
	columns: GPU_COLUMNS, colour: causeNamed('gpu').colour,
});

const cpuZonesSection = report => zonesSection('cpu-zones', 'CPU zones', {
	zones: report.cpu_zones, frames: report.cpu_zone_frames, dropped: report.cpu_zones_dropped, omitted: report.cpu_zones_omitted,
	columns: CPU_COLUMNS, colour: causeNamed('cpu').colour,
});
