// How frame times are spread: a histogram, and percentile curves. Runs are { frames, colour }, with a theme's colour.

const HISTOGRAM_BARS = 70;

function usedBins({ histogram }) {
	return [histogram.findIndex(count => count > 0), histogram.findLastIndex(count => count > 0) + 1];
}

function histogramChart(frames) {
	const [first, last] = usedBins(frames), step = Math.ceil((last - first) / HISTOGRAM_BARS);
	const bars = multiples(0, last - first - 1, step).map(offset => ({
		from: frames.binMs(first + offset),
		to: frames.binMs(first + offset + step),
		count: sum(frames.histogram.subarray(first + offset, first + offset + step)),
	}));

	return createChart('Histogram of frame times', (pen, box) => {
		const low = bars[0].from / 1.1, high = bars.at(-1).to * 1.1, most = Math.max(10, ...bars.map(each => each.count * 1.2));
		const x = logScale(low, high, box.left, box.right), y = logScale(0.5, most, box.bottom, box.top);

		drawAxes(pen, box, x, logTicks(low, high, ' ms'), y, logTicks(1, most, ''));
		pen.fillStyle = themeColour('accent');
		for (const { from, to, count } of bars)
			pen.fillRect(x(from), y(count), Math.max(x(to) - x(from) - 1, 1), box.bottom - y(count));
	}).canvas;
}

// Steps of [rarity, ms], where one frame in `rarity` is that long or longer.
function percentileSteps(frames) {
	const total = sum(frames.histogram), steps = [];
	let left = total;

	frames.histogram.forEach((count, bin) => {
		if (count > 0) {
			steps.push([total / left, frames.binMs(bin + 0.5)]);
			left -= count;
			steps.push([total / Math.max(left, 1), frames.binMs(bin + 0.5)]);
		}
	});
	return steps;
}

function percentileChart(runs) {
	const curves = runs.map(run => percentileSteps(run.frames));
	const low = Math.min(...curves.map(steps => steps[0][1])) / 1.2, high = Math.max(...curves.map(steps => steps.at(-1)[1])) * 1.2;
	const rarest = Math.max(10, ...curves.map(steps => steps.at(-1)[0])) * 1.05;
	const ticks = [[2, '50%'], [10, '90%'], [100, '99%'], [1e3, '99.9%'], [1e4, '99.99%'], [1e6, '99.9999%']];

	return createChart('Frame time by percentile', (pen, box) => {
		const x = logScale(1, rarest, box.left, box.right), y = logScale(low, high, box.bottom, box.top);

		drawAxes(pen, box, x, ticks.filter(([rarity]) => rarity <= rarest), y, logTicks(low, high, ' ms'));
		pen.lineWidth = 2;
		pen.lineJoin = 'round';
		curves.forEach((steps, i) => {
			pen.strokeStyle = themeColour(runs[i].colour);
			pen.beginPath();
			for (const [rarity, ms] of steps)
				pen.lineTo(x(rarity), y(ms));
			pen.stroke();
		});
	}).canvas;
}

const hasDistribution = frames => Boolean(frames?.histogram.some(count => count > 0));
