// A plot over time that is zoomed and moved by pointer, keys and buttons.

const LEAST_VIEW_S = 0.05;
const DRAG_PIXELS = 5;

// `draw(pen, box, view)` paints from view.from to view.to. `point(x, y, isClick)` is called on pointer moves and clicks.
function createZoomable(label, whole, draw, point = () => {}) {
	whole = { from: whole.from, to: Math.max(whole.to, whole.from + LEAST_VIEW_S) };

	const view = { ...whole };
	const { canvas, redraw } = createChart(label, (pen, box) => draw(pen, box, view));
	const range = el('output.range'), brush = el('div.brush', { hidden: '' });
	const timeAt = x => linearScale(MARGIN.left, canvas.clientWidth - MARGIN.right, view.from, view.to)(x);
	const xOf = event => event.clientX - canvas.getBoundingClientRect().left;
	let dragFrom;

	function show(from, to) {
		const span = clamp(to - from, LEAST_VIEW_S, whole.to - whole.from);

		view.from = clamp((from + to - span) / 2, whole.from, whole.to - span);
		view.to = view.from + span;
		range.textContent = `${formatClock(view.from)} to ${formatClock(view.to)}`;
		redraw();
		canvas.dispatchEvent(new CustomEvent('zoom', { detail: span < (whole.to - whole.from) * 0.999 && { ...view } }));
	}

	const zoom = (factor, t = (view.from + view.to) / 2) => show(t - (t - view.from) * factor, t + (view.to - t) * factor);
	const pan = share => show(view.from + share * (view.to - view.from), view.to + share * (view.to - view.from));
	const reset = () => show(whole.from, whole.to);
	const keys = new Map([
		['+', () => zoom(0.5)], ['=', () => zoom(0.5)], ['-', () => zoom(2)], ['0', reset],
		['ArrowLeft', () => pan(-0.2)], ['ArrowRight', () => pan(0.2)],
	]);

	function endDrag() {
		dragFrom = undefined;
		brush.hidden = true;
	}

	canvas.tabIndex = 0;
	canvas.setAttribute('role', 'application');
	canvas.addEventListener('keydown', event => {
		if (!keys.has(event.key) || event.ctrlKey || event.altKey || event.metaKey)
			return;
		event.preventDefault();
		keys.get(event.key)();
	});
	// A plain wheel is left to scroll the page.
	canvas.addEventListener('wheel', event => {
		if (!event.ctrlKey && !event.shiftKey)
			return;
		event.preventDefault();
		if (event.ctrlKey)
			zoom(event.deltaY > 0 ? 1.25 : 0.8, timeAt(xOf(event)));
		else
			pan(Math.sign(event.deltaY || event.deltaX) * 0.1);
	}, { passive: false });
	canvas.addEventListener('pointerdown', event => {
		if (event.button !== 0)
			return;
		dragFrom = xOf(event);
		canvas.setPointerCapture(event.pointerId);
	});
	canvas.addEventListener('pointermove', event => {
		const x = clamp(xOf(event), 0, canvas.clientWidth);

		if (dragFrom === undefined)
			return point(x, event.offsetY, false);
		brush.hidden = Math.abs(x - dragFrom) < DRAG_PIXELS;
		styled(brush, { left: `${Math.min(x, dragFrom)}px`, width: `${Math.abs(x - dragFrom)}px` });
	});
	canvas.addEventListener('pointerup', event => {
		const x = xOf(event);

		if (Math.abs(x - dragFrom) >= DRAG_PIXELS)
			show(timeAt(Math.min(x, dragFrom)), timeAt(Math.max(x, dragFrom)));
		else if (dragFrom !== undefined)
			point(x, event.offsetY, true);
		endDrag();
	});
	canvas.addEventListener('pointercancel', endDrag);
	canvas.addEventListener('dblclick', reset);
	reset();

	const element = el('div.zoomable',
		el('div.toolbar', button('Zoom in', keys.get('+')), button('Zoom out', keys.get('-')), button('Show all', reset), range,
			el('span.hint', 'Drag to zoom. Keys: ', ['+', '-', '←', '→', '0'].map(key => el('kbd', key)))),
		el('div.plot', canvas, brush));

	return { element, canvas, show, redraw };
}
