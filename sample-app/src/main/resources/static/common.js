export const $ = id => document.getElementById(id);

/** Makes an element. Strings become text nodes, so a skill's text is never read as HTML. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export async function request(path, body) {
  const response = await fetch('api/' + path, body && {
    method: 'POST', headers: {'Content-Type': 'application/json'}, body: JSON.stringify(body),
  });
  if (!response.ok) {
    const problem = await response.json().catch(() => ({}));
    throw new Error(problem.detail ?? `The server answered ${response.status}.`);
  }
  return response;
}

export const api = async (path, body) => (await request(path, body)).json();

export function notify(text) {
  $('notice').textContent = text;
}

/** The skills as last fetched, shared by the selector and the chat. */
export const known = {skills: []};
