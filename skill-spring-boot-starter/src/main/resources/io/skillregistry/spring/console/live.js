// Keeps what is on the screen up to date by polling. A browser gives a site six connections for all of its tabs, so an
// event stream in each tab would block saves. Polling also finds what raises no event, such as a new problem.
import {$, button, element, failure, muted, notify, request, requireShownTenant} from './common.js';

export const PAGE = 50;
const views = new Set();

/** Shows the JSON at an address whenever it changes, while the node is visible and until the node is removed. */
export function watch(node, address, show, showError) {
  let latest = 0;
  let shown;
  const view = {node, failure: '', rest: 0, restsUntil: 0, update, forget};

  /** Drops the answers that are on their way, and shows the next one even if it is the same as the last. */
  function forget() {
    latest++;
    shown = undefined;
    return view;
  }

  async function update() {
    const mine = ++latest;
    try {
      const text = await (await request(address())).text();
      if (mine !== latest) return;
      view.failure = '';
      if (text !== shown) show(JSON.parse(text));
      shown = text;
      view.restsUntil = Date.now() + view.rest;
    } catch (error) {
      if (mine !== latest) return;
      shown = undefined;
      if (showError) showError(error);
      else view.failure = error.message;
    }
  }
  views.add(view);
  return view;
}

/** A poll leaves out the views that rest. Any other cause, such as a change, does not. */
export async function refresh(cause) {
  views.forEach(view => view.node.isConnected || views.delete(view));
  const visible = [...views].filter(view => view.node.checkVisibility());
  await Promise.all(visible.filter(view => cause !== poll || view.restsUntil <= Date.now()).map(view => view.update()));
  const reason = visible.find(view => view.failure)?.failure;
  const trouble = reason ? reason + ' What you see may be out of date.' : '';
  if ($('trouble').textContent !== trouble) $('trouble').textContent = trouble;
}

export async function poll() {
  if (!document.hidden) await refresh(poll);
  setTimeout(poll, 1000);
}

/** Makes a change, which returns what to say of it, and shows its result. */
export async function act(what, change) {
  try {
    requireShownTenant();
    notify(what + '…', 120);
    notify(await change(), 10);
  } catch (error) {
    notify(failure(what, error), 30);
  }
  await refresh();
}

/** Gives a list these nodes and moves as few as it can, because a node that moves loses the focus. */
export function arrange(list, nodes) {
  const focused = [...list.children].findIndex(node => node.contains(document.activeElement));
  const wanted = new Set(nodes);
  [...list.children].filter(node => !wanted.has(node)).forEach(node => node.remove());
  nodes.forEach((node, index) => list.children[index] === node || list.insertBefore(node, list.children[index] ?? null));
  if (focused >= 0 && !list.contains(document.activeElement)) {
    Object.assign(nodes[focused] ?? list, {tabIndex: -1}).focus();
  }
}

/** Keeps a list filled from a paged address, with a button for more. An item that has not changed keeps its node. */
export function watchList(list, address, makeItem) {
  let limit = PAGE;
  let nodes = new Map();
  const count = element('span', {});
  const more = button('Show more', async () => {
    const first = limit;
    limit *= 2;
    await view.update();
    Object.assign(list.children[first] ?? list, {tabIndex: -1}).focus();
  }, {hidden: true});
  list.after(muted(count, ' ', more));
  const view = watch(list, () => address(limit), ({total, items}) => {
    nodes = new Map(items.map(item => {
      const key = JSON.stringify(item);
      return [key, nodes.get(key) ?? makeItem(item)];
    }));
    arrange(list, [...nodes.values()]);
    count.textContent = total > PAGE ? `Showing ${items.length} of ${total}.` : '';
    more.hidden = items.length === total;
  });
  return view;
}
