// The machine's sensors: each one's mean and peak, and a plot over time if frames were recorded.

// cli/html/frames.c adds this to each value, so that 0 can mean absent.
const SENSOR_SHIFT = 0.01;

const formatReading = ({ unit, decimals }, value) =>
	Number.isFinite(value) ? `${rounded(value, decimals)}${unit === '%' ? '' : ' '}${unit}` : undefined;

// The sensor without a unit is a bit mask of throttling reasons. Its plot shows only whether any is set.
function sensorPlot(kind, times, view) {
	const isSwitch = !kind.unit;
	const values = decodeColumn(kind.values, times.points, 100).map(value => isSwitch ? Math.min(value, 1 + SENSOR_SHIFT) : value);
	const peak = values.reduce((most, value) => Math.max(most, value)) - SENSOR_SHIFT;
	const step = kind.unit === '%' ? 50 : roundStep(Math.max(peak, 0.1) / 3);
	const top = isSwitch ? 1 : step * Math.max(Math.ceil(peak / step - 1e-6), kind.unit === '%' ? 2 : 1);
	const ticks = isSwitch ? [[0, 'no'], [1, 'yes']] :
		multiples(0, top + step / 2, step).map(value => [value, value.toLocaleString('en-US')]);

	return createChart(`${kind.label} over the run`, (pen, box) => {
		const { from, to } = view(), x = linearScale(from, to, box.left, box.right), y = linearScale(0, top, box.bottom - 2, box.top);

		drawAxes(pen, box, x, clockTicks(from, to, box.right - box.left), y, ticks);
		pen.fillStyle = themeColour('accent');
		drawBand(pen, box, { x, y: value => y(value - SENSOR_SHIFT) }, times, values, values, visiblePoints(times, view()));
	});
}

function throttlingWords(throttling) {
	if (!(throttling?.watched_s > 0))
		return undefined;
	if (!(throttling.throttled_s > 0))
		return `none in ${formatSpan(throttling.watched_s)}`;
	return `${formatSpan(throttling.throttled_s)} of ${formatSpan(throttling.watched_s)}` +
		figuresOf(throttling.reasons).map(([name, seconds], i) => `${i ? ',' : ':'} ${name} ${formatSpan(seconds)}`).join('');
}

function sensorWords(kind, report) {
	const { mean, peak, seconds } = report.sensors?.[kind.name] ?? {};

	if (!kind.unit)
		return throttlingWords(report.throttling);
	return Number.isFinite(mean) && Number.isFinite(peak) && `mean ${formatReading(kind, mean)}, peak ${formatReading(kind, peak)}` +
		(seconds >= 0 && seconds < report.seconds * 0.9 ? `, read for ${formatSpan(seconds)}` : '');
}

function sensorsSection(report, timeline) {
	const { points, kinds } = data.sensors, plots = [];
	const times = { points, start: decodeColumn(data.sensors.start, points, 1000), end: decodeColumn(data.sensors.end, points, 1000) };
	let zoomed = false;
	const view = () => zoomed || { from: times.start[0], to: Math.max(times.end.at(-1), times.start[0] + LEAST_VIEW_S) };

	const cards = [...kinds].sort((a, b) => !a.values - !b.values).map(kind => {
		const words = sensorWords(kind, report), plot = kind.values && sensorPlot(kind, times, view);

		if (plot)
			plots.push(plot);
		return (words || plot) && el('div', el('p', el('strong', kind.label), el('span.quiet', words)), plot && plot.canvas);
	}).filter(isShown);

	timeline?.follow(range => {
		zoomed = range;
		plots.forEach(plot => plot.redraw());
	});
	return cards.length > 0 && section('sensors', 'Sensors', el('div.sensors', cards), el('p.quiet',
		plots.length > 0 ? 'The plots zoom with the timeline.' : 'Record frames.csv to see their course.',
		report.throttling?.throttled_s > 0 && ' Throttling alone proves no slowdown: many cards work at their power limit.'));
}
