// The profile's section: a selection of samples, its flame graph and functions, and the chosen function.

// [label, kind of frames, the `basis` for withUsual]
const PROFILE_VIEWS = [
	['Whole run'], ['Slow frames', SLOW_FRAMES], ['Ordinary frames', ORDINARY_FRAMES],
	['Slow against ordinary, per frame', SLOW_FRAMES, 'frames'], ['Slow against ordinary, per second', SLOW_FRAMES, 'framesMs'],
];
const FOLLOW_DELAY_MS = 100;

// `choices` are [label, value]. A list with only one choice is hidden.
function createChoice(name, choices, onChange) {
	const element = el('select', { name, 'aria-label': name }, choices.map(([label]) => el('option', label)));

	element.hidden = choices.length < 2;
	element.addEventListener('change', onChange);
	return { element, value: () => choices[element.selectedIndex][1] };
}

function createSwitch(name, label, onChange) {
	const box = el('input', { type: 'checkbox', name });

	box.addEventListener('change', onChange);
	return { element: el('label', box, label), box, value: () => box.checked };
}

const threadChoice = onChange => createChoice('thread', [['All threads'],
	...samples.threads.map(({ name, tid }, i) => [`${name || 'thread'} ${tid}`, i])], onChange);

// Shows a function in the profile's section, from anywhere on the page.
const openFunction = (named, inSlowFrames) => dispatchEvent(new CustomEvent('openfunction', { detail: { named, inSlowFrames } }));

function selectionCaption(weights, basis) {
	const [waitedMs] = weights.waited, runningMs = Math.max(weights.total[0] - waitedMs, 0);

	return [
		`${formatMs(runningMs)} running (${formatCounted(Math.round(runningMs / samples.period_ms), 'sample')})`,
		waitedMs > 0 && ` and ${formatMs(waitedMs)} waiting`, ` in ${formatCounted(Math.round(weights.frames), 'frame')}`,
		weights.from <= weights.to && `, from ${formatClock(weights.from)} to ${formatClock(weights.to)}`, '.',
		basis && (!weights.usual ? ' There are no ordinary frames to compare with.' :
			` The usual is what ${basis === 'frames' ? 'as many ordinary frames take' : 'ordinary frames take in as much time'}.`),
	].filter(isShown).join('');
}

function profileSection(timeline) {
	const view = createChoice('frames', PROFILE_VIEWS.map(([label, ...rest]) => [label, rest]), update), thread = threadChoice(update);
	const segment = createChoice('segment',
		[['All segments'], ...[...new Set(samples.segments.map(each => each.name))].map(name => [name, name])], update);
	const zone = createChoice('zone', samples.zones.map(({ path }) => [path.join(' › ') || 'In any zone or none', path]), update);
	const waits = createSwitch('waits', 'With waits', update), inlined = createSwitch('inlined', 'Self time to inlined functions', update);
	const flame = createFlameGraph(choose), functions = createFunctionTable(reveal);
	const caption = el('p.quiet.selected'), details = el('div.zone', { id: 'function', tabindex: -1 });
	let weights, chosen, range, timer;

	function choose(named, inSlowFrames = view.value()[0] === SLOW_FRAMES) {
		chosen = named;
		showFunction(named, inSlowFrames);
	}

	function showFunction(named, inSlowFrames) {
		details.hidden = !named;
		if (named)
			details.replaceChildren(el('h3', named.name, el('span.quiet', ` ${named.module ?? ''}`)),
				neighboursView(weights, named, reveal), annotationView(named, inSlowFrames, reveal));
	}

	function reveal(named, inSlowFrames) {
		choose(named, inSlowFrames);
		details.focus({ preventScroll: true });
		details.scrollIntoView({ block: 'nearest' });
	}

	function update() {
		const [kind, basis] = view.value();
		const selection = { kind, range, thread: thread.value(), segment: segment.value(), zone: zone.value(), withWaits: waits.value() };

		weights = basis ? withUsual(weigh(selection), selection, basis) : weigh(selection);
		caption.textContent = selectionCaption(weights, basis) + (range ? ' The timeline’s zoom narrows this.' : '');
		flame.show(weights);
		functions.show(weights, inlined.value());
		showFunction(chosen ?? functions.top(), kind === SLOW_FRAMES);
	}

	timeline?.follow(shown => {
		range = shown;
		clearTimeout(timer);
		timer = setTimeout(update, FOLLOW_DELAY_MS);
	});
	addEventListener('openfunction', ({ detail }) => reveal(detail.named, detail.inSlowFrames));
	update();
	return section('profile', 'Profile', samples.warnings.map(warning => el('p.caveat', warning)),
		el('div.toolbar', [view, thread, segment, zone, waits, inlined].map(control => control.element)), caption, flame.element,
		functions.element, samples.events.length === 0 && samples.no_events_because &&
			el('p.quiet', `No instructions per cycle or miss rates: ${samples.no_events_because}.`), details);
}
