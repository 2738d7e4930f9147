export const $ = id => document.getElementById(id);

/** Makes an element. Strings become text nodes, so a skill's text is never read as HTML. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

/** Makes a button that ignores the second click of a double click, by which time another may have taken its place. */
export const button = (label, action, properties) =>
  element('button', {type: 'button', onclick: event => event.detail > 1 || action(), ...properties}, label);

export const badge = (text, kind = '') => element('span', {className: 'badge ' + kind}, text);
export const muted = (...children) => element('p', {className: 'muted'}, ...children);
export const dateTime = time => new Date(time).toLocaleString([], {dateStyle: 'medium', timeStyle: 'medium'});

export const facts = entries => element('dl', {}, ...Object.entries(entries).filter(([, value]) => value)
  .flatMap(([name, value]) => [element('dt', {}, name), element('dd', {}, value)]));

export const problemItem = problem => element('li', {}, badge(problem.severity, problem.severity), ' ',
  element('code', {}, problem.place + (problem.line ? ':' + problem.line : '')), element('p', {}, problem.message));

let noticeTimer;

export function notify(text, seconds = 5) {
  $('notice').textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => $('notice').textContent = '', seconds * 1000);
}

/** The tenant is the one that the page shows, or undefined for the shared skills. */
export const page = {tenant: undefined};

/** Makes an address that carries the page's tenant. A list becomes a repeated parameter. */
export const url = (path, parameters) => path + '?' + new URLSearchParams(
  Object.entries({tenant: page.tenant, ...parameters})
    .flatMap(([name, values]) => [values ?? []].flat().map(value => [name, value])));

export async function request(address, options) {
  const response = await fetch(address, {signal: AbortSignal.timeout(60_000), ...options}).catch(() => {
    throw new Error('The server does not answer.');
  });
  if (!response.ok) {
    const problem = await response.json().catch(() => ({}));
    const message = problem.detail ?? problem.error ?? `The server answered ${response.status}.`;
    throw Object.assign(new Error(message), {problems: problem.problems});
  }
  return response;
}

export const get = async address => (await request(address)).json();

export const post = (address, body) =>
  request(address, {method: 'POST', headers: {'Content-Type': 'application/json'}, body: JSON.stringify(body)});
