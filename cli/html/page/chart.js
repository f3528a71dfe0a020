// What all plots share: a canvas that follows its size and the theme, scales and axes.

const MARGIN = { left: 58, right: 14, top: 10, bottom: 26 };

const themeColour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

// Calls draw(pen, box) whenever the picture may be stale. `box` is the area inside the axes.
function createChart(label, draw) {
	const canvas = el('canvas', { role: 'img', 'aria-label': label });
	const redraw = () => {
		const { clientWidth: width, clientHeight: height } = canvas, pen = canvas.getContext('2d');

		if (width <= MARGIN.left + MARGIN.right)
			return;
		canvas.width = width * devicePixelRatio;
		canvas.height = height * devicePixelRatio;
		pen.scale(devicePixelRatio, devicePixelRatio);
		pen.font = '12px system-ui, sans-serif';
		draw(pen, { left: MARGIN.left, right: width - MARGIN.right, top: MARGIN.top, bottom: height - MARGIN.bottom });
	};

	new ResizeObserver(redraw).observe(canvas);
	addEventListener('themechange', redraw);
	return { canvas, redraw };
}

function linearScale(low, high, from, to) {
	return value => from + (value - low) / (high - low) * (to - from);
}

function logScale(low, high, from, to) {
	const scale = linearScale(Math.log(low), Math.log(high), from, to);

	return value => scale(Math.log(Math.max(value, low)));
}

function roundStep(least) {
	const power = 10 ** Math.floor(Math.log10(least));

	return power * [1, 2, 5, 10].find(factor => power * factor >= least * 0.999);
}

function multiples(low, high, step) {
	const first = Math.ceil(low / step);

	return Array.from({ length: clamp(Math.floor(high / step) - first + 1, 0, 100) }, (_, i) => (first + i) * step);
}

// Ticks are [value, label].
function logTicks(low, high, unit) {
	const ratio = high / low, factors = ratio > 3000 ? [1] : [1, 2, 5];
	const values = ratio < 8 ? multiples(low, high, roundStep((high - low) / 6)) :
		multiples(Math.log10(low) - 1, Math.log10(high), 1).flatMap(power => factors.map(factor => factor * 10 ** power));

	return values.filter(value => value >= low && value <= high)
		.map(value => [value, value.toLocaleString('en-US', { notation: 'compact', maximumSignificantDigits: 3 }) + unit]);
}

function clockTicks(from, to, width) {
	const least = (to - from) / Math.max(width / 90, 2);
	const step = least <= 10 ? roundStep(least) :
		[15, 30, 60, 120, 300, 600, 900, 1800].find(each => each >= least) ?? 3600 * Math.ceil(least / 3600);

	return multiples(from, to, step).map(t => [t, formatClock(t, clamp(-Math.floor(Math.log10(step)), 0, 3))]);
}

// Also clips what is drawn afterwards to the box.
function drawAxes(pen, box, x, xTicks, y, yTicks) {
	const rule = themeColour('rule'), quiet = themeColour('quiet');

	pen.fillStyle = rule;
	for (const [value] of yTicks)
		pen.fillRect(box.left, Math.round(y(value)), box.right - box.left, 1);
	pen.fillStyle = quiet;
	pen.fillRect(box.left, box.bottom, box.right - box.left, 1);
	pen.textAlign = 'right';
	for (const [value, label] of yTicks)
		pen.fillText(label, box.left - 8, y(value) + 4);
	pen.textAlign = 'center';
	for (const [value, label] of xTicks) {
		pen.fillRect(Math.round(x(value)), box.bottom, 1, 4);
		pen.fillText(label, Math.min(x(value), box.right + MARGIN.right - pen.measureText(label).width / 2), box.bottom + 18);
	}
	pen.textAlign = 'left';
	pen.beginPath();
	pen.rect(box.left, 0, box.right - box.left, box.bottom);
	pen.clip();
}

function figure(caption, ...children) {
	return el('figure', children, el('figcaption', caption));
}
