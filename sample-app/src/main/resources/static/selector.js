// The list of skills, where their states are changed.
import {$, badge, button, element, get, muted, notify, page, post, url} from './common.js';
import {details} from './details.js';
import {PAGE, arrange, refresh, watch} from './live.js';

const STATES = ['disable', 'enable', 'active'];
export const LAYERS = {
  tenant: 'tenant store', project: 'project store', user: 'user store', pattern: 'configured pattern',
  default: 'default', frontmatter: 'skill\'s disable-model-invocation',
};
const STORES = ['tenant', 'project', 'user'];
export const scopeOf = store => store === 'tenant' ? 'tenant:' + page.tenant : store;

// Rows are updated in place, so that the focus and open details survive a change.
let rows = new Map();
// The skills changed since the filters were set. They stay where they are, so that no row slides under the pointer.
let touched = [];
let limit = PAGE;
let writes = Promise.resolve();
let rowCount = 0;

function makeRow(name) {
  const group = 'state-' + rowCount++;
  const radios = STATES.map(state => element('input', {
    type: 'radio', name: group, value: state, onclick: () => write($('store').value, state),
  }));
  const control = element('div', {className: 'states', role: 'radiogroup', ariaLabel: 'State of ' + name},
    ...radios.map(radio => element('label', {className: radio.value}, radio, radio.value)));
  const [badges, description, layers, masked] = [['span', 'badges'], ['p', 'description'], ['p', 'layers'], ['p', 'masked']]
    .map(([tag, className]) => element(tag, {className}));
  const ranking = muted();
  const node = element('li', {}, element('div', {className: 'title'}, element('div', {}, element('h3', {}, name), ' ', badges), control),
    description, ranking, layers, masked, details(name));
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
        const {skill, masked} = await (await post('api/state', {name, state, scope})).json();
        if (store === 'tenant' || !page.tenant) hit = {...hit, skill};
        notify(masked ? `Stored, but masked: ${name} stays "${skill.state}", by the ${LAYERS[skill.decidedBy]}.`
          : `${name} is now "${skill.state}".`);
      } catch (error) {
        notify(`${name} was not saved. ${error.message}`, 15);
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
    const {skill, rank, score} = hit;
    const store = $('store').value;
    const stored = skill.layers[store];
    if (!pending) {
      control.ariaBusy = 'false';
      radios.forEach(radio => radio.checked = radio.value === (stored ?? skill.state));
    }
    masked.textContent = stored && stored !== skill.state
      ? `The ${store} store's "${stored}" is masked: it is "${skill.state}", by the ${LAYERS[skill.decidedBy]}.` : '';
    ranking.textContent = rank ? `Rank ${rank} for the model, with a score of ${score.toFixed(2)}.`
      : !$('search').value.trim() ? ''
      : skill.state === 'active' ? 'Not ranked: only part of a word matches.' : 'Not ranked: the model finds only active skills.';
    if (drawn === JSON.stringify(skill)) return;
    drawn = JSON.stringify(skill);
    badges.replaceChildren(badge(skill.scope), ' ', skill.version && badge('version ' + skill.version.slice(0, 12)));
    description.textContent = skill.description;
    const lowered = skill.decidedBy === 'frontmatter' ? {frontmatter: skill.state} : {};
    layers.replaceChildren(...Object.entries({...lowered, ...skill.layers}).map(layer));
  }
  return {node, update};
}

const view = watch($('skills'), () => url('api/search', {
  query: $('search').value, state: $('state').value, scope: $('scope').value, limit, keep: touched,
}), ({total, items}) => {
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
  view.forget().update();
}

$('search').oninput = $('state').onchange = $('scope').onchange = filter;
$('store').onchange = () => view.forget().update();
$('more').onclick = async () => {
  const first = rows.size;
  limit += PAGE;
  await view.update();
  $('skills').children[first]?.querySelector(':checked').focus();
};

$('why').onsubmit = async event => {
  event.preventDefault();
  const address = url('actuator/skillranking', {query: $('search').value, skill: $('why-name').value.trim(), limit: 0});
  $('why-answer').value = await get(address).then(({skill}) => {
    if (skill.state !== 'active') return `${skill.name} is "${skill.state}", and the model finds only active skills.`;
    const found = skill.rank ? `${skill.name} has rank ${skill.rank}, with a score of ${skill.score.toFixed(2)}.`
      : `No word of the search is in the name, description or instructions of ${skill.name}.`;
    const listed = {described: 'describes it', named: 'has only its name', no: 'leaves it out'}[skill.listed];
    return `${found} For this message, the model's list ${listed}.`;
  }, error => error.message);
};

addEventListener('tenant', () => {
  $('store').replaceChildren(...STORES.slice(page.tenant ? 0 : 1).map(store => new Option(LAYERS[store], store)));
  rows = new Map();
  $('skills').replaceChildren();
  filter();
});
