// Uploads, their review, and the roll-back.
import {$, badge, button, dateTime, element, facts, muted, notify, post, problemItem, request, url} from './common.js';
import {act, refresh, watchList} from './live.js';
import {download, readStart} from './viewer.js';

async function upload(files) {
  $('refusals').replaceChildren();
  for (const file of files) {
    const body = new FormData();
    body.append('file', file);
    notify(`Uploading ${file.name}…`, 60);
    try {
      const versions = await (await request(url('api/versions'), {method: 'POST', body})).json();
      notify(`Stored ${versions.map(version => `${version.name}, version ${version.number}`).join('; ')}.`);
    } catch (error) {
      notify('');
      $('refusals').append(element('li', {className: 'error'}, `${file.name} was refused.`),
        ...error.problems?.map(problemItem) ?? [element('li', {}, error.message)]);
    }
  }
  refresh();
}

$('zip').onchange = () => {
  upload([...$('zip').files]);
  $('zip').value = '';
};
$('drop').ondragover = event => event.preventDefault();
$('drop').ondrop = event => {
  event.preventDefault();
  upload([...event.dataTransfer.files]);
};
addEventListener('tenant', () => $('refusals').replaceChildren());

function change(address, path, kind, open) {
  const text = element('pre', {tabIndex: 0});
  const line = content => element({'+': 'ins', '-': 'del'}[content[0]] ?? 'span', {}, content + '\n');
  const ontoggle = async () => text.replaceChildren(...(await readStart(address)).trimEnd().split('\n').map(line));
  return element('details', {ontoggle, open}, element('summary', {}, `${path} (${kind})`), text);
}

watchList($('versions'), limit => url('api/versions', {limit}), version => {
  const {name, number, released} = version;
  const status = version.status.toLowerCase();
  const take = (action, done, reason) =>
    act(post(url('api/versions/' + action, {name, number, reason})), `${name}, version ${number}, is ${done}.`);
  const reject = () => {
    const reason = prompt('A rejected version can never be released. Why is it rejected?');
    if (reason !== null) take('reject', 'rejected', reason.slice(0, 500));
  };
  const release = status === 'retired' && number < released ? 'Roll back to this' : 'Release';
  const waiting = status === 'pending' || status === 'retired';
  const changes = Object.entries(version.changes);
  const node = element('li', {},
    element('div', {className: 'head'}, element('h3', {}, name), badge('version ' + number), badge(status, status),
      element('span', {className: 'end'}, download(url('api/versions/zip', {name, number}), `${name}-${number}.zip`)),
      waiting && button(release, () => take('release', 'released'), {className: 'release'}),
      waiting && button('Reject', reject, {className: 'reject'}),
      status === 'released' && button('Withdraw', () => take('withdraw', 'withdrawn'), {className: 'withdraw'})),
    facts({Digest: version.digest, History: version.steps.map(({action, actor, time, reason}) =>
      [action.toLowerCase(), dateTime(time), actor && 'by ' + actor, reason && `(${reason})`].filter(Boolean).join(' ')).join('\n')}),
    element('ul', {}, ...version.problems.map(problemItem)),
    changes.length > 0 && muted(released ? `Difference from the released version ${released}:` : 'No version is released, so every file is new:'),
    ...changes.map(([path, kind]) =>
      change(url('api/versions/diff', {name, number, path}), path, kind, status === 'pending' && path === 'SKILL.md')));
  node.dataset.version = `${name}/${number}`;
  return node;
});
