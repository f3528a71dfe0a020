// Causes as the page shows them, in the HUD's colours.

const causeNamed = name => data.causes.find(cause => cause.name === name) ?? causeNamed('unattributed');
const causeLabel = name => keyed(causeNamed(name).colour, String(name));

// From { cause: ms } to [cause, ms], largest first.
const rankParts = parts => entriesOf(parts).filter(([, ms]) => ms > 0).sort((a, b) => b[1] - a[1]);

// From { cause: { count, ms } } to [cause, loss], largest first. Time while the process was stopped is left out.
const rankLosses = causes => entriesOf(causes).filter(([name]) => name !== 'stopped').sort((a, b) => b[1].ms - a[1].ms);

function partsBar(ranked, wholeMs) {
	return bar(ranked.map(([name, ms]) => ({ share: ms / wholeMs, colour: causeNamed(name).colour, label: `${name} ${formatMs(ms)}` })));
}

function partsKey(ranked, format) {
	return el('p.legend', ranked.map(([name, ms]) => keyed(causeNamed(name).colour, `${name} ${format(ms)}`)));
}
