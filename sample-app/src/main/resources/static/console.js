// Starts the page, and fills its header and its smaller sections.
import './chat.js';
import './uploads.js';
import {$, badge, button, dateTime, element, facts, muted, page, post, problemItem, url} from './common.js';
import {act, poll, refresh, watch, watchList} from './live.js';
import {LAYERS, scopeOf} from './selector.js';

watch($('summary'), () => url('api/status'), ({skills, active, enabled, problems, pending, tenants, shell}) => {
  $('summary').textContent = `${skills} skills: ${active} active, ${enabled} enabled, ${skills - active - enabled} disabled`;
  $('problem-count').textContent = problems || '';
  $('pending-count').textContent = pending || '';
  $('tenants').replaceChildren(...tenants.map(tenant => new Option(tenant)));
  $('attach').hidden = !shell;
});

for (const store of ['tenant', 'project', 'user']) {
  watchList($(store + '-store'), limit => url('api/store', {scope: scopeOf(store), limit}), ({name, stored, skill}) =>
    element('li', {className: 'head'}, element('b', {}, name), badge(stored, stored),
      muted(!skill ? 'No skill here has this name.' : skill.decidedBy === store ? 'This decides.'
        : `The ${LAYERS[skill.decidedBy]} decides: it is "${skill.state}".`),
      button('Clear', () => act(post('api/store/remove', {name, scope: scopeOf(store)}), `Cleared ${name}.`),
        {className: 'link end', ariaLabel: `Clear ${name} in the ${LAYERS[store]}`})));
}

watchList($('problems'), limit => url('api/problems/page', {notes: $('notes').checked, limit}), problemItem);
$('notes').onchange = refresh;

watch($('record'), () => 'api/record', lines => $('record').replaceChildren(...lines.reverse().map(line =>
  element('li', {}, element('time', {className: 'muted', dateTime: line.time}, dateTime(line.time)), ' ', element('b', {}, line.name),
    ` ${line.previous} → ${line.current} (${line.scope}${line.remote ? ', by another process' : ''})`))));

let shownSources;
watch($('sources'), () => 'api/sources', ({lastScan, sources, failures}) => {
  $('last-scan').textContent = `Last scan: ${dateTime(lastScan)}`;
  const items = [
    ...Object.entries(failures).map(([part, why]) =>
      element('li', {}, element('h3', {}, part), element('p', {className: 'error'}, why))),
    ...Object.entries(sources).map(([location, {ref, commit, lastFetch, lastFailure, store}]) =>
      element('li', {}, element('h3', {}, location.replace(/(%[0-9A-F]{2})+/g, decodeURIComponent)),
        facts({Ref: ref, Commit: commit, 'Last fetch': lastFetch && dateTime(lastFetch), 'Last failure': lastFailure, Store: store}))),
  ];
  // The time of the last scan changes often, and drawing the list again would drop the text that a user has selected.
  const text = items.map(item => item.textContent).join();
  if (text !== shownSources) $('sources').replaceChildren(...items);
  shownSources = text;
});
$('reload').onclick = () => act(post('api/reload'), 'The sources were read again.');

function showSection() {
  const links = [...document.querySelectorAll('nav a')];
  const current = links.find(link => link.hash === location.hash) ?? links[0];
  links.forEach(link => link.ariaCurrent = link === current ? 'page' : null);
  document.querySelectorAll('[data-panel]').forEach(panel => panel.hidden = '#/' + panel.dataset.panel !== current.hash);
}

/** The tenant is kept in the page's address, so that a reload or a link shows the same skills. */
function switchTenant() {
  page.tenant = $('tenant').value.trim() || undefined;
  history.replaceState(null, '', url(location.pathname).replace(/\?$/, '') + location.hash);
  $('tenant-store-part').hidden = !page.tenant;
  dispatchEvent(new Event('tenant'));
}

$('skip').onclick = event => {
  event.preventDefault();
  $('message').focus();
};
$('tenant').value = new URLSearchParams(location.search).get('tenant') ?? '';
$('tenant').onchange = switchTenant;
addEventListener('hashchange', showSection);
showSection();
switchTenant();
for (const type of ['hashchange', 'tenant', 'visibilitychange']) addEventListener(type, refresh);
poll();
