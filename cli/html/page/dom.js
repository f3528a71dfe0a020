// Builds elements. Strings become text nodes and never markup, which is what keeps a game's names harmless.

const isShown = child => child !== undefined && child !== null && child !== false && child !== '';

// el('td.number', { title: 'x' }, 'text', child): absent children are skipped, and arrays flattened.
function el(selector, ...children) {
	const [tag, ...classes] = selector.split('.');
	const element = document.createElement(tag);

	if (classes.length)
		element.className = classes.join(' ');
	if (children[0]?.constructor === Object)
		for (const [name, value] of Object.entries(children.shift()))
			element.setAttribute(name, value);
	element.append(...children.flat(Infinity).filter(isShown));
	return element;
}

function styled(element, style) {
	Object.assign(element.style, style);
	return element;
}

function button(label, action, attributes = {}) {
	const element = el('button', { type: 'button', ...attributes }, label);

	element.addEventListener('click', action);
	return element;
}

function section(id, title, ...children) {
	return el('section', { id, 'aria-labelledby': `${id}-title` }, el('h2', { id: `${id}-title` }, title), children);
}

const titled = (title, content) => content && [el('h4', title), content];

// Recordings may be edited or damaged, so these return only the valid items of a list or an object.
const listOf = value => Array.isArray(value) ? value.filter(item => item && typeof item === 'object') : [];
const entriesOf = value => value && typeof value === 'object' ? Object.entries(value).filter(pair => pair[1]) : [];
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const sum = values => values.reduce((total, value) => total + (Number(value) || 0), 0);
const percent = share => `${clamp(share, 0, 1) * 100}%`;

// A heading that starts with # is for a column of numbers. Returns false if there are no rows.
function table(headings, rows) {
	const kind = column => headings[column].startsWith('#') ? '.number' : '';

	return rows.length > 0 && el('div.scroller', el('table',
		el('thead', el('tr', headings.map((text, i) => el(`th${kind(i)}`, { scope: 'col' }, text.replace(/^#/, ''))))),
		el('tbody', rows.map(cells => el('tr', cells.map((cell, i) => el(`td${kind(i)}`, [cell])))))));
}

const swatch = colour => styled(el('span.swatch'), { background: colour });
const keyed = (colour, label) => el('span', swatch(colour), label);

// `pieces` are { share, colour, label }.
function bar(pieces) {
	return el('div.bar', { role: 'img', 'aria-label': pieces.map(piece => piece.label).join(', ') },
		pieces.map(({ share, colour, label }) =>
			styled(el('span', { title: label }), { width: percent(share), background: colour })));
}

function setTheme(isDark) {
	document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
	dispatchEvent(new Event('themechange'));
}

function showPage(title, lead, sections) {
	const shown = sections.filter(isShown), prefersDark = matchMedia('(prefers-color-scheme: dark)');

	document.title = `${title} – Culprit`;
	prefersDark.addEventListener('change', () => setTheme(prefersDark.matches));
	setTheme(prefersDark.matches);
	document.body.append(
		el('header.top', el('span.brand', 'Culprit'),
			el('nav', { 'aria-label': 'Sections' },
				shown.map(each => el('a', { href: `#${each.id}` }, each.firstChild.textContent))),
			button('Light / dark', () => setTheme(document.documentElement.dataset.theme !== 'dark'), { id: 'theme' })),
		el('main', lead, shown),
		el('footer', `Made by Culprit ${data.version}`));
}
