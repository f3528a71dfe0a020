// Zones as a tree of nodes, and the details of one zone.

const DESCENDANTS_MAX = 12;
const INDENT_PIXELS = 16;
const NAME_PIXELS_MIN = 120;

// Builds the nodes from a list in depth-first order. A zone's parent is the last earlier zone with a shorter path.
function zoneNodes(zones) {
	const open = [];

	return listOf(zones).filter(zone => Array.isArray(zone.path) && zone.path.length > 0).map(zone => {
		open.length = Math.min(open.length, zone.path.length - 1);

		const node = { zone, name: String(zone.path.at(-1)), ms: zone.gpu_ms ?? zone.cpu_ms, parents: [...open], children: [] };

		open.at(-1)?.children.push(node);
		open.push(node);
		return node;
	});
}

const indented = (node, ...children) =>
	styled(el('div.name', { title: node.name }, children), { paddingLeft: `min(${node.parents.length * INDENT_PIXELS}px, 100% - ${NAME_PIXELS_MIN}px)` });
const pathText = nodes => nodes.map(node => node.name).join(' › ');
const zoneLink = (node, choose, label = node.name) => button(label, () => choose(node), { class: 'link' });

// `rows` are [label, calls, ms].
function sharesTable(title, rows, wholeMs, colour) {
	return table([title, '#Calls', '#Time', '#Share', ''], rows.map(([label, calls, ms]) => [label, formatCount(calls),
		formatFineMs(ms), formatShare(ms / wholeMs), ms > 0 && bar([{ share: ms / wholeMs, colour, label: formatFineMs(ms) }])]));
}

// Every place in the tree where a zone of this name ran.
function parentsTable(node, { nodes, colour }, choose) {
	const alike = nodes.filter(each => each.name === node.name).sort((a, b) => b.ms - a.ms);

	return sharesTable('Ran under', alike.map(each => [zoneLink(each, choose, pathText(each.parents) || '(no parent)'), each.zone.calls, each.ms]),
		sum(alike.map(each => each.ms)), colour);
}

function childrenTable(node, { colour }, choose) {
	return node.children.length > 0 && sharesTable('Child', [
		...node.children.map(child => [zoneLink(child, choose), child.zone.calls, child.ms]),
		[el('span.quiet', 'its own time'), undefined, node.zone.self_ms],
	], node.ms, colour);
}

// The self times of the zone and all below it, by name, which add up to its total.
function descendantsTable(node, { nodes, colour }) {
	const family = nodes.filter(each => each === node || each.parents.includes(node));
	const rows = [...new Set(family.map(each => each.name))].map(name => {
		const named = family.filter(each => each.name === name);

		return [name, sum(named.map(each => each.zone.calls)), sum(named.map(each => each.zone.self_ms))];
	}).sort((a, b) => b[2] - a[2]);
	const rest = rows.splice(DESCENDANTS_MAX);

	if (rest.length > 0)
		rows.push([el('span.quiet', `${rest.length} more`), sum(rest.map(row => row[1])), sum(rest.map(row => row[2]))]);
	return family.length > 1 && sharesTable('Self time of', rows, node.ms, colour);
}

function threadView({ zone, ms }) {
	const pieces = [
		...zone.running_ms > 0 ? [['running', zone.running_ms, 'var(--accent)']] : [],
		...rankParts(zone.waiting).map(([cause, waitedMs]) => [`waiting (${cause})`, waitedMs, causeNamed(cause).colour]),
	].map(([name, pieceMs, colour]) => ({ share: pieceMs / ms, colour, label: `${name} ${formatFineMs(pieceMs)}` }));

	return pieces.length > 0 && [bar(pieces), el('p.legend', pieces.map(piece => keyed(piece.colour, piece.label)))];
}

function zoneView(node, tree, choose) {
	const { zone } = node;
	const facts = [
		zone.kind && String(zone.kind),
		zone.calls >= 0 && formatCounted(zone.calls, 'call') + (zone.frames > 0 ? ` in ${formatCounted(zone.frames, 'frame')}` : ''),
		zone.messages >= 0 && formatCounted(zone.messages, 'message'),
		zone.allocations >= 0 && formatCounted(zone.allocations, 'allocation') + (zone.allocated_bytes > 0 ? ` (${formatSize(zone.allocated_bytes)})` : ''),
	];

	return [
		el('h3', node.parents.map(parent => [zoneLink(parent, choose), ' › ']), node.name),
		el('p.quiet', facts.filter(isShown).join(' · ')),
		titled('Running and waiting', threadView(node)),
		el('div.pair', el('div', titled('Parents', parentsTable(node, tree, choose)), titled('Children', childrenTable(node, tree, choose))),
			el('div', titled('Over its descendants', descendantsTable(node, tree)))),
		titled('Functions sampled in it', samples && zone.cpu_ms >= 0 && zoneFunctionsTable(zone)),
		titled('Counts and counters, in a frame in which it ran', countersView([['Per frame', zone.counters]])),
	];
}

// One slow frame's zones, with what each took beyond its usual time in colour.
function frameZonesTable(slow) {
	const nodes = zoneNodes(slow.zones), wholeMs = Math.max(...nodes.map(node => node.ms || 0));

	return table(['Zone', '', '#Time', '#Usual', '#Self', '#Calls'], nodes.map(node => {
		const { zone, ms } = node, ordinaryMs = Math.min(ms, zone.usual_ms ?? ms);
		const pieces = [[ordinaryMs, 'var(--frame)', 'as usual'], [ms - ordinaryMs, causeNamed('gpu').colour, 'more than usual']];

		return [indented(node, el('span', node.name)),
			bar(pieces.filter(([pieceMs]) => pieceMs > 0).map(([pieceMs, colour, label]) =>
				({ share: pieceMs / wholeMs, colour, label: `${formatFineMs(pieceMs)} ${label}` }))),
			formatFineMs(ms), zone.usual_ms === 0 ? 'new' : formatFineMs(zone.usual_ms), formatFineMs(zone.self_ms), formatCount(zone.calls)];
	}));
}
