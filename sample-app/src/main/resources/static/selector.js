import {$, api, element, known, notify, request} from './common.js';

const PAGE = 50;
const MOST_PROBLEMS = 200;
const STATES = ['disable', 'enable', 'active'];
const LAYERS = {
  project: 'the project store', user: 'the user store', pattern: 'a configured pattern',
  default: 'the default', frontmatter: 'its disable-model-invocation',
};

// Rows are updated in place, so that the focus and open details survive a change.
const rows = new Map();
let limit = PAGE;
let writes = Promise.resolve();
let pendingWrites = 0;

function makeRow(name, id) {
  const radios = STATES.map(state => element('input', {
    type: 'radio', name: 'state-' + id, value: state, onclick: () => write(name, state),
  }));
  const control = element('div', {className: 'states', role: 'radiogroup', ariaLabel: 'State of ' + name},
    ...radios.map(radio => element('label', {className: radio.value}, radio, radio.value)));
  const clear = element('button', {type: 'button', className: 'link clear', onclick: () => {
    radios.find(radio => radio.checked).focus();
    write(name, null);
  }}, 'Clear');
  const [scope, description, why, body] = [['span', 'badge'], ['p', 'description'], ['span', 'why'], ['div', '']]
    .map(([tag, className]) => element(tag, {className}));
  const details = element('details', {ontoggle: () => details.open && showDetails(name, body)},
    element('summary', {}, 'Instructions and files'), body);
  const node = element('li', {}, element('div', {className: 'head'}, element('h3', {}, name), scope, control),
    description, element('p', {className: 'muted'}, why, ' ', clear), details);
  node.dataset.name = name;

  function update(skill) {
    const store = $('store').value;
    const stored = skill.layers[store];
    const masked = stored && stored !== skill.state;
    if (!pendingWrites) radios.forEach(radio => radio.checked = radio.value === (stored ?? skill.state));
    scope.textContent = skill.scope;
    description.textContent = skill.description;
    why.textContent = (masked ? `The ${store} store's "${stored}" is masked: it is` : 'It is')
      + ` "${skill.state}", by ${LAYERS[skill.decidedBy]}.`;
    why.classList.toggle('masked', Boolean(masked));
    clear.hidden = !stored;
  }
  return {node, update};
}

async function showDetails(name, body) {
  try {
    const skill = await api('skill?' + new URLSearchParams({name}));
    const text = element('pre', {tabIndex: 0}, skill.instructions);
    const open = path => element('button', {type: 'button', className: 'link', onclick: async () => {
      text.textContent = await request('file?' + new URLSearchParams({name, path})).then(response => response.text())
        .then(content => content.includes('\0') ? 'This is a binary file.' : content, error => error.message);
    }}, path);
    body.replaceChildren(element('p', {className: 'muted'}, skill.location),
      ...skill.overrides.map(lost => element('p', {className: 'muted'}, 'Overrides ' + lost)),
      element('p', {className: 'files'}, ...['SKILL.md', ...skill.files].map(open)), text);
  } catch (error) {
    body.replaceChildren(error.message);
  }
}

/** Writes one at a time, so that quick key presses are stored in the order they were made. */
function write(name, state) {
  const scope = $('store').value;
  pendingWrites++;
  writes = writes.then(() => api('state', {name, state, scope})).then(({skill, masked}) => notify(masked
    ? `Stored, but masked: ${name} stays "${skill.state}", by ${LAYERS[skill.decidedBy]}.`
    : `${name} is now "${skill.state}".`), error => notify(error.message)).then(() => {
    pendingWrites--;
    refresh();
  });
}

function showSkills() {
  const words = $('search').value.toLowerCase().split(/\s+/).filter(Boolean);
  const inName = skill => words.every(word => skill.name.toLowerCase().includes(word));
  const matches = known.skills.filter(skill => ['', skill.state].includes($('state').value)
    && ['', skill.scope].includes($('scope').value)
    && words.every(word => `${skill.name} ${skill.description}`.toLowerCase().includes(word)))
    .sort((a, b) => inName(b) - inName(a));
  const nodes = matches.slice(0, limit).map(skill => {
    if (!rows.has(skill.name)) rows.set(skill.name, makeRow(skill.name, rows.size));
    rows.get(skill.name).update(skill);
    return rows.get(skill.name).node;
  });
  const list = $('skills');
  [...list.children].filter(node => !nodes.includes(node)).forEach(node => node.remove());
  nodes.forEach((node, index) => list.children[index] === node || list.insertBefore(node, list.children[index] ?? null));
  $('shown').textContent = `Showing ${nodes.length} of ${matches.length}.`;
  $('more').hidden = nodes.length === matches.length;
}

function show([skills, prompt, record, problems]) {
  known.skills = skills;
  const count = state => skills.filter(skill => skill.state === state).length;
  $('summary').textContent =
    `${skills.length} skills: ${count('active')} active, ${count('enable')} enabled, ${count('disable')} disabled`;
  for (const scope of new Set(skills.map(skill => skill.scope))) {
    if (![...$('scope').options].some(option => option.value === scope)) $('scope').append(new Option(scope));
  }
  showSkills();
  $('prompt').textContent = prompt.text || 'Nothing: no skill is active.';
  $('size').textContent = `${prompt.characters} characters${prompt.overBudget ? ', cut to the budget' : ''}`;
  $('record').replaceChildren(...record.reverse().map(line => element('li', {},
    element('time', {className: 'muted'}, new Date(line.time).toLocaleTimeString()), ' ', element('b', {}, line.name),
    ` ${line.previous} → ${line.current} (${line.scope}${line.remote ? ', by another process' : ''})`)));
  $('problem-count').textContent = problems.length + (problems.length > MOST_PROBLEMS ? `, the worst ${MOST_PROBLEMS} shown` : '');
  $('problems').replaceChildren(...problems.slice(0, MOST_PROBLEMS).map(problem => element('li', {},
    element('span', {className: 'badge ' + problem.severity}, problem.severity), ' ',
    element('code', {}, problem.location + (problem.line ? ':' + problem.line : '')), element('p', {}, problem.message))));
}

let refreshes = Promise.resolve();
let refreshQueued = false;

/** A burst of changes costs one fetch after the one in flight. */
function refresh() {
  if (refreshQueued) return;
  refreshQueued = true;
  refreshes = refreshes.then(() => {
    refreshQueued = false;
    return Promise.all(['skills', 'prompt', 'record', 'problems'].map(path => api(path)));
  }).then(show, error => notify(error.message));
}

for (const id of ['search', 'state', 'scope', 'store']) {
  for (const type of ['input', 'change']) {
    $(id).addEventListener(type, () => {
      limit = PAGE;
      showSkills();
    });
  }
}
$('more').onclick = () => {
  limit += PAGE;
  showSkills();
  $('skills').children[limit - PAGE].querySelector(':checked')?.focus();
};
new EventSource('api/events').onmessage = refresh;
// An edit that breaks a skill changes only the problems, and that is no event.
addEventListener('focus', refresh);
refresh();
