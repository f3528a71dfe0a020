// What samples add to other sections: a stutter's stack and flame graph, a zone's functions, and the waits for locks.

const STACK_ROWS = 6;
const ZONE_FUNCTIONS_MAX = 8;

const siteLink = (site, inSlowFrames) =>
	functionLink(functionNamed(site.function, site.module), named => openFunction(named, inSlowFrames));
const sitePlace = site => site.file ?
	el('span.quiet', { title: site.file }, `${site.file.split('/').at(-1)}:${site.line}`) : el('span.quiet', site.module);

function stackView(slow) {
	const stack = data.code.stacks[slow.stack_id], shown = stack?.site + STACK_ROWS;
	const rows = stack?.frames?.map((site, i) => el(i === stack.site ? 'tr.site' : 'tr',
		el('td', el('div.name', siteLink(site, true), inlinedTag(site.inlined))), el('td.number', sitePlace(site))));
	const tableOf = some => el('table.stack', el('tbody', some));

	return rows && [tableOf(rows.slice(0, shown)), rows.length > shown &&
		el('details', el('summary.quiet', formatCounted(rows.length - shown, 'more caller')), tableOf(rows.slice(shown)))];
}

// One slow frame's flame graph. It first shows the blamed thread, with waits unless the cause is `cpu`.
function frameFlame(slow) {
	const thread = threadChoice(update), waits = createSwitch('waits', 'With waits', update);
	const flame = createFlameGraph(), threadNumber = samples.threads.findIndex(each => each.tid === slow.tid);

	function update() {
		flame.show(weigh({ frame: slow.frame, thread: thread.value(), withWaits: waits.value() }));
	}

	thread.element.selectedIndex = threadNumber + 1;
	waits.box.checked = slow.cause !== 'cpu';
	update();
	return [el('div.toolbar', thread.element, waits.element), flame.element];
}

function frameSamplesView(slow) {
	const isHeld = slow.frame > 0 && samples.slices.frame.includes(slow.frame);

	return [titled('The stack that grew', stackView(slow)), titled('Samples in this frame', isHeld ? frameFlame(slow) :
		el('p.quiet', 'The page has none. “culprit report --frame” prints any that were taken.'))];
}

function zoneFunctionsTable(zone) {
	const weights = weigh({ zone: zone.path }), [wholeMs] = weights.total;
	const costs = functionCosts(weights, false).filter(cost => cost.self > 0).sort((a, b) => b.self - a.self);

	return table(['Function', 'Module', '#Self', '#Share', ''], costs.slice(0, ZONE_FUNCTIONS_MAX).map(cost => [
		el('div.name', functionLink(cost.function, openFunction)), el('div.module', cost.function.module), formatMs(cost.self),
		formatShare(cost.self / wholeMs), functionBar({ self: cost.self, total: cost.self }, wholeMs)]));
}

function locksSection(report) {
	const where = site => el('div', { title: site.stack.join('\n') }, siteLink(site), ' ', sitePlace(site),
		el('div.quiet', `thread ${site.thread || site.tid}`));
	const holder = site => el('div', siteLink(site), ' ', sitePlace(site),
		el('div.quiet', `thread ${site.thread || site.tid}, during ${formatCounted(site.count, 'wait')} of ${formatMs(site.total_ms)}`));
	const locks = listOf(report.locks);

	return locks.length > 0 && section('locks', 'Locks',
		table(['Waited at', '#Waits', '#In slow frames', '#Total', '#Longest', 'The holder was at'], locks.map(lock => [
			where(lock), formatCount(lock.count), formatCount(lock.in_slow_frames), formatMs(lock.total_ms), formatMs(lock.longest_ms),
			lock.holders.length > 0 ? lock.holders.map(holder) : el('span.quiet', 'not known')])),
		report.lock_count > locks.length && el('p.quiet', `These are the first of ${formatCounted(report.lock_count, 'site')}.`));
}
