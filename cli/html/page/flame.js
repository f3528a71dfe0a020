// A flame graph, with callers above their callees, that zooms and searches.

const FLAME_ROW_PIXELS = 19;
const FLAME_SHARE_MIN = 0.002;
const FLAME_LABEL_SHARE_MIN = 0.025;
// These hues avoid the blue of waits and the purple of search matches.
const FLAME_HUES = [48, 18, 140, 340, 178, 85];

const tinted = (colour, share) => `color-mix(in srgb, ${colour} ${percent(share)}, var(--tint))`;
const hashOf = text => [...text].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 9973, 0);

// A module keeps its hue, and its functions differ a little.
function flameColour(call, { total, usual, waited }) {
	const ms = total[call.index], { function: named } = call;

	if (usual) {
		const change = (ms - usual[call.index]) / Math.max(ms, usual[call.index]);

		return tinted(change > 0 ? 'var(--grew)' : 'var(--shrank)', Math.abs(change));
	}
	if (!named || waited[call.index] > ms / 2)
		return named ? 'var(--waited)' : 'var(--tint)';
	named.hue ??= FLAME_HUES[samples.modules.indexOf(named.module) % FLAME_HUES.length] + hashOf(named.name) % 12;
	return `hsl(${named.hue} var(--flame-tone))`;
}

function flameFacts(call, { self, total, usual, waited }) {
	const { index } = call;

	return [
		call.function?.module, call.isInlined && 'inlined', `${formatMs(total[index])} (${formatShare(total[index] / total[0])})`,
		self[index] > 0 && `self ${formatMs(self[index])}`, waited[index] > 0 && `waiting ${formatMs(waited[index])}`,
		usual && `usually ${formatMs(usual[index])}`,
	].filter(isShown).join(' · ');
}

function flameKey({ usual, waited }) {
	return usual ? [keyed('var(--grew)', 'more than usual'), keyed('var(--tint)', 'as usual'), keyed('var(--shrank)', 'less')] :
		[waited[0] > 0 && keyed('var(--waited)', 'mostly waiting')];
}

// The time under calls that match, each counted once.
function matchingMs(call, total, matches) {
	return matches(call) ? total[call.index] : sum(call.children.map(child => total[child.index] && matchingMs(child, total, matches)));
}

// Calls `choose(function)` on each click. Without `choose`, a link under the graph opens the zoomed function.
function createFlameGraph(choose) {
	const graph = el('div.flame'), status = el('p.flame-status'), key = el('span.legend'), found = el('output');
	const search = el('input', { type: 'search', placeholder: 'Search', 'aria-label': 'Search for a function or a module' });
	const [root] = samples.calls, callOfBox = new WeakMap(), reset = button('Show all', () => zoomTo(root));
	const nameOf = call => call.function?.name ?? 'all';
	let weights, zoomed = root;

	function draw() {
		const { total } = weights, wanted = search.value.trim().toLowerCase(), boxes = [], above = [];
		const matches = call => call !== root && `${call.function.name}\n${call.function.module}`.toLowerCase().includes(wanted);
		let rows = 0;

		function addBox(call, left, width, row) {
			const box = el('span', width >= FLAME_LABEL_SHARE_MIN && nameOf(call));

			box.classList.toggle('inlined', call.isInlined === true);
			box.classList.toggle('faded', wanted ? !matches(call) : above.includes(call));
			callOfBox.set(box, call);
			rows = Math.max(rows, row + 1);
			boxes.push(styled(box, {
				left: percent(left), width: percent(width), top: `${row * FLAME_ROW_PIXELS}px`,
				backgroundColor: wanted && matches(call) ? 'var(--found)' : flameColour(call, weights),
			}));
		}

		function addBranch(call, left, row) {
			const widthOf = each => total[each.index] / total[zoomed.index];

			addBox(call, left, widthOf(call), row);
			for (const child of call.children.filter(each => widthOf(each) >= FLAME_SHARE_MIN).sort((a, b) => widthOf(b) - widthOf(a))) {
				addBranch(child, left, row + 1);
				left += widthOf(child);
			}
		}

		for (let call = zoomed.caller; call; call = call.caller)
			above.unshift(call);
		above.forEach((call, row) => addBox(call, 0, 1, row));
		if (total[0] > 0)
			addBranch(zoomed, 0, above.length);
		styled(graph, { height: `${rows * FLAME_ROW_PIXELS}px` }).replaceChildren(...boxes);
		found.textContent = wanted && total[0] > 0 ? `${formatShare(matchingMs(root, total, matches) / total[0])} matches` : '';
		reset.disabled = zoomed === root;
		showStatus(zoomed);
	}

	function showStatus(call) {
		status.replaceChildren(weights.total[0] > 0 ?
			el('span', choose || !call.function ? el('b', nameOf(call)) : functionLink(call.function, named => openFunction(named, true)),
				el('span', flameFacts(call, weights))) : 'No samples here.');
	}

	function zoomTo(call) {
		zoomed = call;
		draw();
	}

	search.addEventListener('input', draw);
	graph.addEventListener('pointerover', event => showStatus(callOfBox.get(event.target) ?? zoomed));
	graph.addEventListener('pointerleave', () => showStatus(zoomed));
	graph.addEventListener('click', event => {
		const call = callOfBox.get(event.target);

		if (call)
			zoomTo(call);
		if (call?.function)
			choose?.(call.function);
	});
	return {
		element: el('div', el('div.toolbar', search, reset, found, el('span.hint', key)), el('div.tall', graph), status),
		show(newWeights) {
			weights = newWeights;
			key.replaceChildren(...flameKey(weights).filter(isShown), el('i', 'inlined'));
			zoomTo(weights.total[zoomed.index] > 0 ? zoomed : root);
		},
	};
}
