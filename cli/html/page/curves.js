// Draws frame times, with at most one rectangle for each column of pixels.

function visiblePoints(frames, view) {
	return [Math.max(firstFrom(frames.end, view.from) - 1, 0), Math.min(firstFrom(frames.end, view.to) + 2, frames.points)];
}

// Widens `range`, which is { low, high } in ms, to hold the known values.
function widen(range, values, first, last) {
	for (let i = first; i < last; i++) {
		if (values[i] > 0) {
			range.low = Math.min(range.low, values[i]);
			range.high = Math.max(range.high, values[i]);
		}
	}
}

// Draws the axes of a plot of ms over time, with `headroom` pixels free on top, and returns its scales.
function drawTimeAxes(pen, box, view, range, headroom = 0) {
	const [low, high] = range.high > 0 ? [range.low / 1.3, range.high * 1.3] : [1, 100];
	const x = linearScale(view.from, view.to, box.left, box.right), y = logScale(low, high, box.bottom, box.top + headroom);

	drawAxes(pen, box, x, clockTicks(view.from, view.to, box.right - box.left), y, logTicks(low, high, ' ms'));
	return { x, y };
}

// Each column of pixels is filled from the least to the greatest value in it, and joined to the one before.
function drawBand(pen, box, { x, y }, frames, lows, highs, [first, last]) {
	const width = Math.ceil(box.right) + 1;
	const least = new Float64Array(width).fill(Infinity), most = new Float64Array(width);

	for (let i = first; i < last; i++) {
		const right = Math.min(Math.floor(x(frames.end[i])), width - 1);

		for (let column = Math.max(Math.floor(x(frames.start[i])), 0); highs[i] > 0 && column <= right; column++) {
			least[column] = Math.min(least[column], lows[i]);
			most[column] = Math.max(most[column], highs[i]);
		}
	}
	for (let column = 1; column < width; column++) {
		if (most[column] > 0) {
			const top = y(Math.max(most[column], most[column - 1] && least[column - 1]));
			const bottom = y(Math.min(least[column], most[column - 1] || Infinity));

			pen.fillRect(column, top - 0.75, 1, bottom - top + 1.5);
		}
	}
}
