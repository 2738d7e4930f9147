// The list of skills, where their states are changed.
import {$, TENANT, badge, button, element, failure, muted, notify, post, requireShownTenant, url} from './common.js';
import {details} from './details.js';
import {PAGE, arrange, refresh, watch} from './live.js';

const STATES = ['disable', 'enable', 'active'];
export const LAYERS = {
  tenant: 'tenant store', project: 'project store', user: 'user store', pattern: 'configured pattern',
  default: 'default', frontmatter: 'skill\'s disable-model-invocation',
};
export const STORES = ['tenant', 'project', 'user'].slice(TENANT ? 0 : 1);
export const scopeOf = store => store === 'tenant' ? 'tenant:' + TENANT : store;

// Rows are updated in place, so that the focus and open details survive a change.
let rows = new Map();
// The skills changed since the filters were set. They stay where they are, so that no row slides under the pointer.
let touched = [];
let limit = PAGE;
let writes = Promise.resolve();
let rowCount = 0;
let why;

function makeRow(name) {
  const group = 'state-' + rowCount++;
  const radios = STATES.map(state => element('input', {
    type: 'radio', name: group, value: state, onclick: () => write($('store').value, state),
  }));
  const control = element('div', {className: 'states', role: 'radiogroup', ariaLabel: 'State of ' + name},
    ...radios.map(radio => element('label', {className: radio.value}, radio, radio.value)));
  const [badges, description, layers, masked, error] =
    [['span', 'badges'], ['p', 'description'], ['p', 'layers'], ['p', 'masked'], ['p', 'error']]
    .map(([tag, className]) => element(tag, {className}));
  const ranking = muted();
  const node = element('li', {}, element('div', {className: 'title'}, element('div', {}, element('h3', {}, name), ' ', badges), control),
    error, description, ranking, layers, masked, details(name));
  node.dataset.name = name;
  let hit;
  let drawn;
  let pending = 0;

  /** Writes go one at a time, so that quick key presses are stored in the order they were made. */
  function write(store, state) {
    const scope = scopeOf(store);
    touched = [...touched.filter(each => each !== name), name].slice(-30);
    pending++;
    control.ariaBusy = 'true';
    writes = writes.then(async () => {
      try {
        requireShownTenant();
        const {skill, masked} = await post('api/state', {name, state, scope});
        // A shared store answers for the shared skill, which a tenant may see in another state.
        const shown = store === 'tenant' || !TENANT;
        if (shown) hit = {...hit, skill};
        notify(!shown ? `${name} is ${state ? `stored as "${state}"` : 'cleared'} in the ${LAYERS[store]}, which all tenants share.`
          : masked ? `Stored, but masked: ${name} stays "${skill.state}", by the ${LAYERS[skill.decidedBy]}.`
          : `${name} is now "${skill.state}".`);
      } catch (error) {
        notify(failure(`Saving ${name}`, error), 30);
      }
      pending--;
      update(hit);
      view.forget();
      refresh();
    });
  }

  function layer([store, state]) {
    const decides = store === hit.skill.decidedBy;
    return element('span', {className: `layer ${store} ${decides ? 'decides' : ''}`},
      `${LAYERS[store]}: ${state}${decides ? ' (decides)' : ''}`,
      STORES.includes(store) && button('Clear', () => {
        radios.find(radio => radio.checked).focus();
        write(store, null);
      }, {className: 'link', ariaLabel: `Clear ${name} in the ${LAYERS[store]}`}));
  }

  function update(latest) {
    hit = latest;
    const {skill, rank, score, broken} = hit;
    const store = $('store').value;
    const stored = skill.layers[store];
    if (!pending) {
      control.ariaBusy = 'false';
      radios.forEach(radio => radio.checked = radio.value === (stored ?? skill.state));
    }
    masked.textContent = stored && stored !== skill.state
      ? `The ${store} store's "${stored}" is masked: it is "${skill.state}", by the ${LAYERS[skill.decidedBy]}.` : '';
    error.textContent = broken ? `Broken: ${broken.place}${broken.line ? ':' + broken.line : ''}: ${broken.message}` : '';
    ranking.textContent = broken ? 'The description and the state are those of its last good version.'
      : rank ? `Rank ${rank} for the model, with a score of ${score.toFixed(2)}.`
      : !$('search').value.trim() ? ''
      : skill.state === 'active' ? 'Not ranked for the model by this search.' : 'Not ranked: the model finds only active skills.';
    if (drawn === JSON.stringify([skill, broken])) return;
    drawn = JSON.stringify([skill, broken]);
    badges.replaceChildren(badge(skill.scope), ' ', skill.version ? badge('version ' + skill.version.slice(0, 12)) : '', ' ',
      broken ? badge('broken', 'error') : '');
    description.textContent = skill.description;
    const lowered = skill.decidedBy === 'frontmatter' ? {frontmatter: skill.state} : {};
    layers.replaceChildren(...Object.entries({...lowered, ...skill.layers}).map(layer));
  }
  return {node, update};
}

const view = watch($('skills'), () => url('api/search', {
  query: $('search').value, state: $('state').value, scope: $('scope').value, limit, keep: touched,
}), ({total, items, note}) => {
  $('note').textContent = note;
  const places = new Map([...rows.keys()].map((name, index) => [name, index]));
  const place = hit => places.get(hit.skill.name) ?? places.size;
  if (touched.length) items.sort((a, b) => place(a) - place(b));
  rows = new Map(items.map(hit => {
    const row = rows.get(hit.skill.name) ?? makeRow(hit.skill.name);
    row.update(hit);
    return [hit.skill.name, row];
  }));
  arrange($('skills'), [...rows.values()].map(row => row.node));
  $('shown').textContent = `Showing ${items.length} of ${total}.`;
  $('more').hidden = items.length >= total;
});

function filter() {
  limit = PAGE;
  touched = [];
  $('why').hidden = !$('search').value.trim();
  $('why-answer').value = '';
  why?.forget().update();
  view.forget().update();
}

$('search').oninput = $('state').onchange = $('scope').onchange = filter;
$('store').replaceChildren(...STORES.map(store => new Option(LAYERS[store], store)));
$('store').value = STORES.find(store => store === new URLSearchParams(location.search).get('store')) ?? STORES[0];
$('store').onchange = () => {
  history.replaceState(null, '', url(location.pathname, {store: $('store').value}) + location.hash);
  view.forget().update();
};
$('more').onclick = async () => {
  const first = rows.size;
  limit += PAGE;
  await view.update();
  $('skills').children[first]?.querySelector(':checked').focus();
};

// The answer follows the search and the states for as long as the name stays in the field.
function explain({skill}) {
  if (skill.state !== 'active') return `${skill.name} is "${skill.state}", and the model finds only active skills.`;
  const found = skill.rank ? `${skill.name} has rank ${skill.rank}, with a score of ${skill.score.toFixed(2)}.`
    : `No word of the search is in the name, description or instructions of ${skill.name}.`;
  const listed = {described: 'describes it', named: 'has only its name', no: 'leaves it out'}[skill.listed];
  return `${found} For this message, the model's list ${listed}.`;
}

$('why-name').oninput = () => {
  $('why-answer').replaceWith(element('output', {id: 'why-answer'}));
  why = undefined;
};
$('why').onsubmit = event => {
  event.preventDefault();
  $('why-name').oninput();
  const [answer, skill] = [$('why-answer'), $('why-name').value.trim()];
  if (!skill) return;
  why = watch(answer, () => url('api/ranking', {query: $('search').value, skill, limit: 0}),
    ranking => answer.value = explain(ranking), error => answer.value = error.message);
  why.update();
};

$('preview').ontoggle = refresh;
watch($('prompt'), () => url('api/prompt', {query: $('search').value}), prompt => {
  $('prompt').textContent = prompt.text || 'Nothing: no skill is active.';
  $('size').textContent = `${prompt.characters} characters${prompt.overBudget ? ', cut to the budget' : ''}`;
});
