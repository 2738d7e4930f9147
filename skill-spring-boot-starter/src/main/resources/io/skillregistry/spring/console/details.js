// The part of a skill's row that opens: its source, version and digest, its instructions and its files.
import {button, element, facts, muted, url} from './common.js';
import {watch} from './live.js';
import {cut, download, readStart} from './viewer.js';

export function details(name) {
  const summary = element('summary', {}, 'Source, instructions and files');
  const node = element('details', {}, summary);
  node.ontoggle = () => {
    summary.nextSibling?.remove();
    if (node.open) follow(name, node.appendChild(element('div', {})));
  };
  return node;
}

function follow(name, body) {
  const [about, files, caption] = [element('div', {}), element('p', {className: 'files'}), muted()];
  const text = element('pre', {tabIndex: 0});
  body.append(about, files, caption, text);
  let chosen;
  let listed;

  async function open(path) {
    chosen = path;
    const address = url('api/file', {name, path});
    const content = await readStart(address);
    if (chosen !== path) return;
    caption.replaceChildren(path, ' · ', download(address, path));
    text.textContent = content;
  }

  watch(body, () => url('api/skill', {name}), skill => {
    about.replaceChildren(facts({Source: skill.source, Version: skill.version, Digest: skill.digest}),
      ...skill.overrides.map(lost => muted('Overrides ' + lost)),
      element('p', {className: 'error'}, !skill.broken ? skill.unreadable : skill.instructions
        ? 'Its last good version is still served. SKILL.md below is the file to mend.' : 'It cannot be used until SKILL.md is mended.'));
    const paths = ['SKILL.md', ...skill.files];
    if (listed !== paths.join('\n')) {
      files.replaceChildren(...paths.map(path => button(path, () => open(path), {className: 'link'})));
    }
    listed = paths.join('\n');
    if (chosen || skill.broken) open(chosen ?? 'SKILL.md');
    else text.textContent = cut(skill.instructions);
  }, error => about.replaceChildren(element('p', {className: 'error'}, error.message))).update();
}
