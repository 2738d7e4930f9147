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

/**
 * The tenant comes from the address, and is undefined for the shared skills. It never changes: another tenant is another
 * page. So no request, answer or history entry can belong to a tenant other than the one that is shown.
 */
export const TENANT = new URLSearchParams(location.search).get('tenant') || undefined;
export const whose = tenant => tenant ? `the tenant "${tenant}"` : 'the shared skills';

/** Makes an address that carries the page's tenant. A list becomes a repeated parameter. */
export const url = (path, parameters) => path + '?' + new URLSearchParams(
  Object.entries({tenant: TENANT, ...parameters})
    .flatMap(([name, values]) => [values ?? []].flat().map(value => [name, value])));

/** An error is `unknown` if the request may have been carried out all the same, and `refused` if the login's filters stopped it. */
export async function request(address, {headers, ...options} = {}) {
  const response = await fetch(address, {
    signal: AbortSignal.timeout(60_000), redirect: 'manual', headers: {'X-Requested-With': 'XMLHttpRequest', ...headers}, ...options,
  }).catch(() => {
    throw Object.assign(new Error('The server does not answer.'), {unknown: true});
  });
  if (response.type === 'opaqueredirect' || response.status === 401) {
    throw Object.assign(new Error('You are signed out. Reload the page to sign in.'), {refused: true});
  }
  if (!response.ok) {
    const {detail, problems} = await response.json().catch(() => ({}));
    const {status} = response;
    // Only the console's own answers have problems. Any other failure of a server or a proxy says nothing of what was done.
    throw Object.assign(new Error(detail ?? `The server answered ${status}.`),
      {status, problems, unknown: status >= 500 && !problems, refused: status === 403 && !problems});
  }
  return response;
}

export const get = async address => (await request(address)).json();

export function requireShownTenant() {
  if ($('tenant').value.trim() !== (TENANT ?? '')) {
    throw new Error(`The Tenant field has been edited, but this page still shows ${whose(TENANT)}. Press Show first.`);
  }
}

let writing = 0;
export const isWriting = () => writing > 0;

/** Makes a change, and gives the answer. The body is a zip, or else JSON. The CSRF token is asked for anew, as it can change. */
export async function post(address, body = {}) {
  const zip = body instanceof Blob;
  const send = csrf => request(address, {
    method: 'POST', body: zip ? body : JSON.stringify(body), signal: AbortSignal.timeout(zip ? 600_000 : 120_000),
    headers: {'Content-Type': zip ? 'application/zip' : 'application/json', ...csrf},
  });
  writing++;
  try {
    const {csrf = {}} = await get('api/session').catch(error => Promise.reject(Object.assign(error, {unknown: false})));
    // Where the token is kept in a cookie, csrf.spa() wants the cookie's own value and Spring Security's default the masked one.
    // Nothing says which. A wrong token is refused before the console sees the request, so the other can be tried.
    const cookie = 'X-XSRF-TOKEN' in csrf && /(?:^|; )XSRF-TOKEN=([^;]+)/.exec(document.cookie);
    const response = await (cookie
      ? send({'X-XSRF-TOKEN': cookie[1]}).catch(error => error.refused ? send(csrf) : Promise.reject(error))
      : send(csrf));
    return await response.json().catch(() => Promise.reject(Object.assign(new Error('The answer broke off.'), {unknown: true})));
  } finally {
    writing--;
  }
}

/** Says what came of a change that got no good answer, and no more than is known. */
export const failure = (what, error) => error.unknown
  ? `${what} may or may not have gone through. ${error.message} Check the page once the server answers.`
  : `${what} failed. ${error.message}`;

/** Asks in a dialog, and gives its fields, or undefined if the user cancels. Cancel has the focus unless there is a field. */
export function ask(title, verb, ...content) {
  const dialog = $('dialog');
  const form = element('form', {method: 'dialog'}, element('h2', {id: 'dialog-title'}, title), ...content);
  form.append(element('p', {className: 'head'},
    button('Cancel', () => dialog.close(), {className: 'end'}),
    element('button', {value: 'yes'}, verb)));
  form.querySelector('input, button').autofocus = true;
  dialog.replaceChildren(form);
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise(resolve => dialog.onclose = () => resolve(dialog.returnValue ? Object.fromEntries(new FormData(form)) : undefined));
}
