export const $ = id => document.getElementById(id);

/** Makes an element. Strings become text nodes, so no text is ever read as HTML. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export const muted = (...children) => element('p', {className: 'muted'}, ...children);

/** The tenant that the address names, or undefined for the shared skills. */
export const tenant = new URLSearchParams(location.search).get('tenant') || undefined;
export const url = (path, parameters) => path + '?' + new URLSearchParams({...tenant && {tenant}, ...parameters});

export async function request(address, options) {
  const response = await fetch(address, options).catch(() => Promise.reject(new Error('The server does not answer.')));
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).detail ?? `The server answered ${response.status}.`);
  return response;
}

export const get = async address => (await request(address, {signal: AbortSignal.timeout(10_000)})).json();
