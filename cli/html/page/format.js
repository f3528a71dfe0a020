// Figures as words. What was not measured gives undefined, which shows as nothing.

const whenKnown = format => value => Number.isFinite(value) ? format(value) : undefined;
const rounded = (value, digits) => value.toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });

const formatCount = whenKnown(count => rounded(count, 0));
const formatFigure = whenKnown(figure => rounded(figure, Math.abs(figure) < 10 ? 2 : 1));
const formatMs = whenKnown(ms => {
	if (ms > 0 && ms < 0.005)
		return '<0.01 ms';
	if (ms >= 1000)
		return ms < 10000 ? `${rounded(ms / 1000, 2)} s` : formatSpan(ms / 1000);
	return `${rounded(ms, ms < 1 ? 2 : ms < 100 ? 1 : 0)} ms`;
});
const formatShare = whenKnown(share => share > 0 && share < 0.001 ? '<0.1%' : `${rounded(share * 100, share < 0.1 ? 1 : 0)}%`);
const signed = whenKnown(value => `${value < 0 ? '−' : '+'}${formatFigure(Math.abs(value))}`);
const interval = (low, high) => low && high && el('small.interval', `${low} to ${high}`);
const formatCounted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

const formatSize = whenKnown(bytes => {
	const power = clamp(Math.floor(Math.log2(Math.abs(bytes)) / 10), 0, 4), size = bytes / 1024 ** power;

	return `${rounded(size, power > 0 && Math.abs(size) < 100 ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
});

const formatSpan = whenKnown(seconds => {
	const whole = Math.round(seconds);

	if (whole < 60)
		return `${rounded(seconds, 1)} s`;
	if (whole < 3600)
		return `${Math.floor(whole / 60)} min ${whole % 60} s`;
	return `${Math.floor(whole / 3600)} h ${Math.floor(whole / 60) % 60} min`;
});

// "1:02.50", "2:00:07"
function formatClock(seconds, digits = 2) {
	const [whole, fraction] = Math.abs(seconds).toFixed(digits).split('.');
	const two = value => String(value % 60).padStart(2, '0'), minutes = Math.floor(whole / 60);
	const lead = minutes >= 60 ? `${Math.floor(minutes / 60)}:${two(minutes)}` : minutes;

	return `${seconds < 0 && (+whole || +fraction) ? '−' : ''}${lead}:${two(whole)}${fraction ? `.${fraction}` : ''}`;
}

// For the short times of single zones and commands.
const formatFineMs = whenKnown(ms => ms > 0 && ms < 0.0995 ? `${rounded(ms * 1000, ms < 0.00995 ? 1 : 0)} µs` : formatMs(ms));
