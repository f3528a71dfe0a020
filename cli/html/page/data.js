// The embedded data, as cli/html/ writes it.

const data = JSON.parse(document.getElementById('data').textContent);

const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';
const digitOfCode = Int8Array.from({ length: 128 }, (_, code) => DIGITS.indexOf(String.fromCharCode(code)));

// The reverse of cli/html/column.c.
function decodeColumn(text, count, perUnit = 1) {
	const values = new Float64Array(count);
	let at = 0, value = 0, folded = 0, scale = 1;

	for (let i = 0; i < text.length; i++) {
		const digit = digitOfCode[text.charCodeAt(i)];

		folded += (digit & 31) * scale;
		scale *= 32;
		if (digit < 32) {
			value += folded % 2 ? -(folded + 1) / 2 : folded / 2;
			values[at++] = value / perUnit;
			folded = 0;
			scale = 1;
		}
	}
	return values.fill(value / perUnit, at);
}

// Each point stands for `stride` frames, and has their first start, last end, and extremes. A time of 0 is unknown.
function decodeFrames(packed) {
	if (!packed)
		return undefined;

	const { points, stride } = packed;
	const end = decodeColumn(packed.end, points, 1e5), high = decodeColumn(packed.high, points, 100);
	const span = stride > 1 ? decodeColumn(packed.span, points, 100) : high;

	return {
		...packed, end, high,
		start: end.map((t, i) => t - span[i] / 1000),
		low: stride > 1 ? decodeColumn(packed.low, points, 100) : high,
		gpu: packed.gpu && decodeColumn(packed.gpu, points, 100),
		histogram: decodeColumn(packed.histogram, packed.bins),
		binMs: bin => packed.least_ms * 2 ** (bin / packed.bins_per_octave),
	};
}

// In order of time. A `usual` or `frame` of 0 is unknown.
function decodeStutters(packed) {
	const { count } = packed, times = decodeColumn(packed.t, count), details = new Map(packed.details);
	const order = Array.from(times.keys()).sort((a, b) => times[a] - times[b]);
	const ordered = (text, perUnit) => decodeColumn(text, count, perUnit).map((_, i, values) => values[order[i]]);
	const stutters = {
		count,
		t: ordered(packed.t, 1000),
		ms: ordered(packed.ms, 100),
		usual: ordered(packed.usual, 10),
		frame: ordered(packed.frame),
		cause: ordered(packed.cause),
		details: new Map(),
	};

	order.forEach((recorded, i) => details.has(recorded) && stutters.details.set(i, details.get(recorded)));
	return stutters;
}

// The index of the first value that is `least` or more.
function firstFrom(sorted, least) {
	let low = 0, high = sorted.length;

	while (low < high) {
		const middle = (low + high) >> 1;

		if (sorted[middle] < least)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
