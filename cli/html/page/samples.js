// The run's samples, as cli/html/html_samples.c sums them, and their weight in any selection.

const [OUTSIDE_FRAMES, ORDINARY_FRAMES, SLOW_FRAMES] = [0, 1, 2];

function decodeTable(packed, perUnit) {
	return Object.fromEntries(Object.entries(perUnit).map(([key, unit]) => [key, decodeColumn(packed[key], packed.count, unit)]));
}

// The root comes first, and each call after its caller.
function decodeCalls(packed, functions) {
	const columns = decodeTable(packed, { caller: 1, function: 1, inlined: 1 }), calls = [{ index: 0, children: [] }];

	for (let i = 0; i < packed.count; i++) {
		const caller = calls[columns.caller[i]], isInlined = columns.inlined[i] > 0;
		const call = { index: i + 1, caller, function: functions[columns.function[i]], isInlined, children: [] };

		call.host = isInlined ? caller.host : call;
		call.function.isEverReal ||= !isInlined;
		caller.children.push(call);
		calls.push(call);
	}
	return calls;
}

function decodeSamples(packed) {
	const { names, modules } = packed.calls, moduleOf = decodeColumn(packed.calls.module, names.length);
	const functions = names.map((name, i) => ({ name, module: modules[moduleOf[i]] })), zones = [{ path: [] }];

	for (const { parent, name } of packed.zones)
		zones.push({ path: [...zones[parent].path, name] });
	return {
		...packed, functions, modules, zones,
		calls: decodeCalls(packed.calls, functions),
		slices: decodeTable(packed.slices, { kind: 1, from: 1e6, to: 1e6, frames: 1000, ms: 1000, frame: 1 }),
		groups: decodeTable(packed.groups, { slice: 1, thread: 1, zone: 1, waits: 1 }),
		rows: decodeTable(packed.rows, { group: 1, call: 1, ms: 1000 }),
		events: Object.entries(packed.rows.events).map(([name, text]) => [name, decodeColumn(text, packed.rows.count)]),
	};
}

const samples = data.samples && decodeSamples(data.samples);

// Finds a function, in any module if none is given. A function without samples gets a bare { name, module }.
const functionNamed = (name, module) =>
	samples.functions.find(each => each.name === name && (module ?? each.module) === each.module) ?? { name, module };

function takesSlice({ kind, frame, segment, range }, i) {
	const from = samples.slices.from[i], to = samples.slices.to[i], middle = (from + to) / 2;

	return (kind ?? samples.slices.kind[i]) === samples.slices.kind[i] && (frame ?? samples.slices.frame[i]) === samples.slices.frame[i] &&
		(!range || from < range.to && to > range.from) &&
		(segment === undefined || samples.segments.some(each => each.name === segment && each.from <= middle && middle < each.to));
}

function withCallees(own) {
	const totals = own.slice();

	for (let i = totals.length - 1; i > 0; i--)
		totals[samples.calls[i].caller.index] += totals[i];
	return totals;
}

// `selection` has any of { kind, frame, segment, range, thread, zone, withWaits }; `zone` is a path, and takes in those
// under it. `self`, `total` and `waited` are milliseconds for each call.
function weigh(selection) {
	const { slices, groups, rows } = samples, perCall = () => new Float64Array(samples.calls.length);
	const inSlice = Array.from(slices.kind, (_, i) => takesSlice(selection, i));
	const inZone = samples.zones.map(({ path }) => (selection.zone ?? []).every((name, depth) => path[depth] === name));
	const inGroup = Array.from(groups.slice, (slice, i) => inSlice[slice] && inZone[groups.zone[i]] &&
		(selection.thread ?? groups.thread[i]) === groups.thread[i] && (selection.withWaits || !groups.waits[i]));
	const self = perCall(), waited = perCall(), events = samples.events.map(([name]) => [name, perCall()]);
	const taken = column => column.filter((_, i) => inSlice[i]);

	for (let i = 0; i < rows.call.length; i++) {
		if (!inGroup[rows.group[i]])
			continue;
		self[rows.call[i]] += rows.ms[i];
		waited[rows.call[i]] += rows.ms[i] * groups.waits[rows.group[i]];
		events.forEach(([, counts], event) => { counts[rows.call[i]] += samples.events[event][1][i]; });
	}
	return {
		self, events, total: withCallees(self), waited: withCallees(waited),
		frames: sum(taken(slices.frames)), framesMs: sum(taken(slices.ms)),
		from: Math.min(...taken(slices.from)), to: Math.max(...taken(slices.to)),
	};
}

// Adds `usual` and `usualSelf`: what each call would have taken in as many ordinary frames, or in as much of their time.
// `basis` is 'frames' or 'framesMs'.
function withUsual(weights, selection, basis) {
	const ordinary = weigh({ ...selection, kind: ORDINARY_FRAMES, frame: undefined }), scale = weights[basis] / ordinary[basis];

	return ordinary[basis] > 0 ?
		{ ...weights, usual: ordinary.total.map(ms => ms * scale), usualSelf: ordinary.self.map(ms => ms * scale) } : weights;
}

// Visits the calls that have weight. `isOutermost` is false where the function is among its own callers.
function eachCall(weights, visit) {
	const open = new Set();
	const descend = call => {
		const isOutermost = !open.has(call.function);

		if (!(weights.total[call.index] > 0 || weights.usual?.[call.index] > 0))
			return;
		visit(call, isOutermost);
		open.add(call.function);
		call.children.forEach(descend);
		if (isOutermost)
			open.delete(call.function);
	};

	samples.calls[0].children.forEach(descend);
}

// [{ function, self, total, grew, events }]. Inlined code counts as its host's own unless `chargesInlined`.
function functionCosts(weights, chargesInlined) {
	const costs = new Map();
	const costOf = call => costs.get(call.function) ??
		costs.set(call.function, { function: call.function, self: 0, total: 0, grew: 0, events: {} }).get(call.function);

	eachCall(weights, (call, isOutermost) => {
		const { index } = call, owner = costOf(chargesInlined ? call : call.host);

		owner.self += weights.self[index];
		owner.grew += weights.self[index] - weights.usualSelf?.[index];
		for (const [name, counts] of weights.events)
			owner.events[name] = (owner.events[name] ?? 0) + counts[index];
		if (isOutermost)
			costOf(call).total += weights.total[index];
	});
	return [...costs.values()].filter(cost => cost.total > 0);
}

// { callers, callees }, each [function, ms] with the heaviest first. A recursive function counts from its outermost call.
function neighbours(weights, chosen) {
	const callers = new Map(), callees = new Map();
	const add = (totals, call, ms) => call.function && ms > 0 && totals.set(call.function, (totals.get(call.function) ?? 0) + ms);
	const ranked = totals => [...totals].sort((a, b) => b[1] - a[1]);

	eachCall(weights, (call, isOutermost) => {
		if (call.function !== chosen || !isOutermost)
			return;
		add(callers, call.caller, weights.total[call.index]);
		call.children.forEach(child => add(callees, child, weights.total[child.index]));
	});
	return { callers: ranked(callers), callees: ranked(callees) };
}
