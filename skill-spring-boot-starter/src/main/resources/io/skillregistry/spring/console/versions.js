// The queue of what awaits review, and a tenant's versions, with what can be done to each.
import {$, ask, badge, button, dateTime, element, facts, get, muted, notify, post, problemItem, url, whose} from './common.js';
import {act, watchList} from './live.js';
import {review} from './review.js';
import {download} from './viewer.js';

const field = (label, properties) => element('label', {}, label, element('input', {autocomplete: 'off', ...properties}));
const list = items => element('ul', {tabIndex: 0}, ...items.map(item => element('li', {}, element('code', {}, item))));
const label = ({tenant, name, number}) => `${name} ${number}${tenant ? ` of the tenant "${tenant}"` : ''}`;
const audience = ({tenants = [], percent}) =>
  [tenants.join(', '), percent && `${percent}% of conversations`].filter(Boolean).join(' and ') || 'nobody';

/** Says what keeps a released or staged version from a model, if anything does. */
function reach({status, served, unreadable}) {
  if (!served) return unreadable ?? (status === 'RELEASED' ? 'This replica does not serve it: see Problems.' : '');
  if (served.overridden) return `It is overridden by ${served.place}.`;
  return {enable: 'Its state is "enable", so it is only a slash command.', disable: 'Its state is "disable", so nobody gets it.'}[served.state] ?? '';
}

function item(version, actions, open) {
  const {tenant, name, number, origin, stage, evaluation} = version;
  const status = version.status.toLowerCase();
  // The queue holds every tenant's versions, so each call names its version's own tenant, and never the page's.
  const address = (route, more) => url('api/versions/' + route, {tenant, name, number, ...more});
  const title = `version ${number} of ${name}, for ${whose(tenant)},`;
  const plain = title.slice(0, -1);
  const done = now => [`V${title.slice(1)} is ${now.status.toLowerCase()}${now.stage ? ' for ' + audience(now.stage) : ''}.`, reach(now),
    now.heldBy?.length && `Files that it shares stay, in ${now.heldBy.map(label).join('; ')}.`].filter(Boolean).join(' ');
  const take = (action, doing, fields, say = done) => fields && act(`${doing} ${title}`, () => post(address(action, fields)).then(say));
  const offer = (action, text, work) => actions.includes(action)
    && button(text, () => Promise.resolve(work()).catch(error => notify(error.message, 30)), {className: action});
  const reason = () => field('A rejected version can never be released. Why is it rejected?', {name: 'reason', maxLength: 500});

  async function decideCommit(action, verb, ...content) {
    const {items} = await get(url('api/versions/queue', {tenant: undefined, limit: 100_000}));
    const all = items.filter(each => each.tenant === tenant && each.origin?.source === origin.source && each.origin.commit === origin.commit);
    const fields = await ask(`${verb} all of commit ${origin.commit.slice(0, 12)}, for ${whose(tenant)}?`, verb, list(all.map(label)), ...content);
    return take(action, 'Deciding on the commit of', fields, ({versions}) =>
      versions.length ? `Now ${versions[0].status}: ${versions.map(label).join('; ')}.` : 'Nothing of that commit awaited review any more.');
  }

  async function purge() {
    const {files} = await get(address('detail'));
    return take('purge', 'Purging', await ask(`Purge ${plain}?`, 'Purge for good',
      element('p', {}, 'These files are deleted from the store and from every replica, unless another version holds the same. The history stays.'),
      list(files)));
  }

  const undecided = ['pending', 'staged', 'retired'].includes(status);
  const awaited = origin && ['pending', 'staged'].includes(status);
  const node = element('li', {},
    element('div', {className: 'head'}, element('h3', {}, name), badge('version ' + number), badge(status, status),
      badge(tenant ? 'tenant ' + tenant : 'shared'),
      evaluation && badge(evaluation.passed ? 'evaluation passed' : 'evaluation not passed', evaluation.passed ? 'passed' : 'failed'),
      status !== 'purged' && element('span', {className: 'end'}, download(address('zip'), `${name}-${number}.zip`))),
    element('p', {className: 'masked'}, reach(version)),
    facts({Origin: origin ? `git source ${origin.source}, commit ${origin.commit}` : 'upload', Stage: stage && audience(stage),
      Digest: version.digest, History: version.steps.map(({action, actor, time, reason}) =>
        [action, dateTime(time), actor && 'by ' + actor, reason && `(${reason})`].filter(Boolean).join(' ')).join('\n')}),
    element('ul', {}, ...version.problems.map(problemItem)),
    status !== 'purged' && review(address, open, actions.includes('evaluate') && (action =>
      take(action, action === 'evaluate' ? 'Starting the evaluation of' : 'Cancelling the evaluation of', {},
        () => `The evaluation of ${title} was ${action === 'evaluate' ? 'started' : 'cancelled'}.`))),
    element('p', {className: 'head actions'},
      undecided && offer('release', number < version.released ? 'Roll back to this' : 'Release', () => take('release', 'Releasing', {})),
      undecided && offer('stage', stage ? 'Change the stage' : 'Stage', async () => take('stage', 'Staging', await ask(`Stage ${plain}`, 'Stage',
        muted('This ends any stage that the skill has now.'),
        field('Tenants, separated by commas', {name: 'tenants', value: stage?.tenants.join(', ') ?? ''}),
        field('Percent of the other conversations', {name: 'percent', type: 'number', min: 0, max: 100, value: stage?.percent ?? 0})))),
      stage && offer('unstage', 'End the stage', () => take('unstage', 'Ending the stage of', {})),
      undecided && offer('reject', 'Reject', async () => take('reject', 'Rejecting', await ask(`Reject ${plain}?`, 'Reject', reason()))),
      awaited && offer('release-commit', 'Release the commit', () => decideCommit('release-commit', 'Release')),
      awaited && offer('reject-commit', 'Reject the commit', () => decideCommit('reject-commit', 'Reject', reason())),
      status === 'released' && offer('withdraw', 'Withdraw', () => take('withdraw', 'Withdrawing', {},
        now => `${done(now)} Any stage of the skill has ended too.`)),
      ['pending', 'retired', 'rejected'].includes(status) && offer('purge', 'Purge', purge)));
  node.dataset.version = `${name}/${number}`;
  return node;
}

// The versions whose details are open, which stay so when a step draws a version anew.
const opened = new Set();

export function showVersions(actions) {
  const make = version => {
    const key = JSON.stringify([version.tenant, version.name, version.number]);
    const node = item(version, actions, opened.has(key));
    node.querySelector('details')?.addEventListener('toggle', event => opened[event.target.open ? 'add' : 'delete'](key));
    return node;
  };
  watchList($('queue'), limit => url('api/versions/queue', {tenant: undefined, limit}), make);
  watchList($('versions'), limit => url('api/versions', {limit}), make);
}
