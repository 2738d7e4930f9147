// Starts the page, and fills its header and its smaller sections.
import './uploads.js';
import {$, TENANT, badge, button, dateTime, element, facts, isWriting, muted, notify, post, problemItem, url, whose} from './common.js';
import {act, poll, refresh, watch, watchList} from './live.js';
import {LAYERS, STORES, scopeOf} from './selector.js';
import {showVersions} from './versions.js';

watch($('summary'), () => url('api/status'), ({skills, active, enabled, problems, waiting, tenants}) => {
  $('summary').textContent = `${skills} skills: ${active} active, ${enabled} enabled, ${skills - active - enabled} disabled`;
  $('problem-count').textContent = problems || '';
  $('pending-count').textContent = waiting || '';
  $('tenants').replaceChildren(...tenants.map(tenant => new Option(tenant)));
});

for (const store of STORES) {
  watchList($(store + '-store'), limit => url('api/store', {scope: scopeOf(store), limit}), ({name, stored, skill}) =>
    element('li', {className: 'head'}, element('b', {}, name), badge(stored, stored),
      muted(!skill ? 'No skill here has this name.' : skill.decidedBy === store ? 'This decides.'
        : `The ${LAYERS[skill.decidedBy]} decides: it is "${skill.state}".`),
      button('Clear', () => act(`Clearing ${name}`,
        () => post('api/store/remove', {name, scope: scopeOf(store)}).then(() => `Cleared ${name} in the ${LAYERS[store]}.`)),
        {className: 'link end', ariaLabel: `Clear ${name} in the ${LAYERS[store]}`})));
}

watchList($('problems'), limit => url('api/problems/page', {notes: $('notes').checked, limit}), problemItem);
$('notes').onchange = refresh;

let shownSources;
watch($('sources'), () => 'api/sources', ({lastScan, sources, failures}) => {
  $('last-scan').textContent = `Last scan: ${dateTime(lastScan)}`;
  const items = [
    ...Object.entries(failures).map(([part, why]) =>
      element('li', {}, element('h3', {}, part), element('p', {className: 'error'}, why))),
    ...Object.entries(sources).map(([location, {ref, commit, lastFetch, lastFailure, store, failure, age, ...rest}]) =>
      element('li', {}, element('h3', {}, location.replace(/(%[0-9A-F]{2})+/g, decodeURIComponent)),
        facts({Ref: ref, Commit: commit, 'Last fetch': lastFetch && dateTime(lastFetch), 'Last failure': lastFailure, Store: store, ...rest}))),
  ];
  // The time of the last scan changes often, and drawing the list again would drop the text that a user has selected.
  const text = items.map(item => item.textContent).join();
  if (text !== shownSources) $('sources').replaceChildren(...items);
  shownSources = text;
});
$('reload').onclick = () => act('Fetching and scanning', async () => {
  const failures = Object.entries((await post('api/reload')).failures).map(([part, why]) => `${part}: ${why}`);
  return failures.length ? `Not everything could be read. ${failures.join(' ')}` : 'The sources were read again.';
});

function showSection() {
  const links = [...document.querySelectorAll('nav a:not([hidden])')];
  const current = links.find(link => link.hash === location.hash) ?? links[0];
  links.forEach(link => link.ariaCurrent = link === current ? 'page' : null);
  document.querySelectorAll('[data-panel]').forEach(panel => panel.hidden = '#/' + panel.dataset.panel !== current.hash);
}

$('switch').onsubmit = event => {
  event.preventDefault();
  if (isWriting()) notify(`Changes to ${whose(TENANT)} are still on their way. Press Show again once they are done.`);
  else location.assign(url(location.pathname, {tenant: $('tenant').value.trim() || undefined}).replace(/\?$/, '') + location.hash);
};
// Back can bring this page out of the browser's cache, with the next tenant still typed in the field.
addEventListener('pageshow', () => $('switch').reset());
addEventListener('beforeunload', event => isWriting() && event.preventDefault());
$('tenant').defaultValue = TENANT ?? '';
$('whose').textContent = `Showing ${whose(TENANT)}`;
$('tenant-store-part').hidden = !TENANT;
document.title = TENANT ? `${TENANT} · Skill console` : 'Skill console';

watch($('whose'), () => 'api/session', ({user, links = {}, actions = []}) => {
  if ($('user').dataset.name === user) return;
  $('user').dataset.name = user;
  $('user').textContent = user ? `Signed in as ${user}` : '';
  $('links').replaceChildren(...Object.entries(links).map(([label, address]) => {
    const target = new URL(address, location.href);
    if (TENANT) target.searchParams.set('tenant', TENANT);
    return element('a', {href: target}, label);
  }));
  document.querySelectorAll('[data-versions]').forEach(link => link.hidden = !actions.length);
  showVersions(actions);
  showSection();
  refresh();
});

addEventListener('hashchange', showSection);
for (const type of ['hashchange', 'visibilitychange']) addEventListener(type, refresh);
showSection();
poll();
