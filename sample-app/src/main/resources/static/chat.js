// The chat, and the record below it.
import {choose, offer} from './commands.js';
import {$, element, get, muted, request, tenant, url} from './common.js';

const TRIGGERS = {USER: 'your command', MODEL: 'the model\'s choice', APPLICATION: 'the application\'s choice'};
const input = $('message');
let conversation;
let running;
// The questions that were answered, of which the server may remember only the last few, or after a restart none.
let answered = [];

function startConversation() {
  running?.abort();
  conversation = crypto.randomUUID();
  answered = [];
  $('turns').replaceChildren();
}

function keepOnly(remembered) {
  for (const question of answered.splice(0, Math.max(0, answered.length - remembered))) {
    question.append(muted('The model no longer has this message or its reply.'));
    [question, question.nextSibling].forEach(node => node.classList.add('forgotten'));
  }
}

/** Gives each line of a streamed response as an object. */
async function* chunks(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split('\n');
    rest = lines.pop();
    yield* lines.filter(Boolean).map(line => JSON.parse(line));
  }
}

const usage = end => [
  !end.modelAnswered && muted('Set OPENAI_API_KEY or OPENAI_BASE_URL to use one.'),
  ...end.skills.map(skill => element('p', {className: 'muted used'}, 'Used ', element('b', {}, skill.name),
    skill.carried ? ' from an earlier turn' : ` by ${TRIGGERS[skill.trigger]}`,
    skill.version && `, version ${skill.version.slice(0, 12)}`, ' ',
    element('code', {title: skill.digest}, skill.digest.slice(0, 19)))),
  !end.skills.length && !end.failure && muted('No skill was used.'),
  ...end.filesRead.map(file => muted(`Read ${file.path} of ${file.skill}`)),
  end.attached.length > 0 && muted(`The attached files are named ${end.attached.join(', ')}.`),
  ...end.filesMade.map(({id, path, size}) => element('p', {className: 'made'},
    id ? element('a', {href: 'api/chat/files/' + id, download: path.split('/').pop()}, path) : path,
    ` (${size} bytes${id ? '' : ', not kept'})`)),
  end.sent && element('details', {}, element('summary', {}, 'What the model was sent'),
    element('p', {className: 'muted offered'}, `Skills offered (${end.offered.length}): ${end.offered.join(', ') || 'none'}`),
    element('pre', {tabIndex: 0}, end.sent)),
].filter(Boolean);

async function send(message, files) {
  if (running) return;
  const body = new FormData();
  body.append('question', new Blob([JSON.stringify({message, conversation, tenant})], {type: 'application/json'}));
  files.forEach(file => body.append('files', file));
  const text = element('p', {className: 'text'});
  const waiting = element('p', {className: 'muted', ariaHidden: 'true'}, 'Waiting for the model…');
  const reply = element('li', {ariaBusy: 'true'}, text, waiting);
  const scroll = () => $('turns').scrollTop = $('turns').scrollHeight;
  const question = element('li', {className: 'mine'}, message, ...files.map(file => muted('Attached ' + file.name)));
  $('turns').append(question, reply);
  scroll();
  setRunning(new AbortController());
  const start = Date.now();
  let failure = 'The connection to the server was lost.';
  try {
    for await (const chunk of chunks(await request('api/chat/stream', {method: 'POST', body, signal: running.signal}))) {
      waiting.textContent = `Waiting for the model… ${Math.round((Date.now() - start) / 1000)} s`;
      if (chunk.text) {
        text.append(chunk.text);
        scroll();
      }
      waiting.before(...chunk.commands.map(command => muted('Ran ', element('code', {}, command))));
      if (chunk.end) {
        failure = chunk.end.failure;
        reply.append(...usage(chunk.end));
        if (!failure) answered.push(question);
        keepOnly(chunk.end.remembered);
      }
    }
  } catch (error) {
    failure = running.signal.aborted ? 'You stopped the reply.' : error instanceof TypeError ? failure : error.message;
  }
  waiting.replaceWith(failure && element('div', {}, element('p', {className: 'error'}, failure),
    muted('The conversation goes on without this message. ', element('button', {onclick: () => send(message, files)}, 'Send it again'))));
  reply.ariaBusy = 'false';
  setRunning(undefined);
  scroll();
}

function setRunning(controller) {
  if (document.activeElement === $('send') || document.activeElement === $('stop')) input.focus();
  running = controller;
  $('send').hidden = Boolean(running);
  $('stop').hidden = !running;
}

$('chat').onsubmit = event => {
  event.preventDefault();
  if (running || !input.value.trim()) return;
  send(input.value, [...$('files').files]);
  $('chat').reset();
  offer([]);
};

input.onkeydown = event => {
  if (event.isComposing) return;
  if (choose(event)) {
    event.preventDefault();
  } else if (event.key === 'Enter' && !event.shiftKey) {
    event.preventDefault();
    $('chat').requestSubmit();
  }
};

$('stop').onclick = event => event.detail > 1 || running.abort();
$('new').onclick = () => {
  startConversation();
  input.focus();
};

let shownRecord;

async function update() {
  const last = answered.at(-1);
  const {remembered, shell} = await get(url('api/chat/status', {conversation}));
  $('attach').hidden = !shell;
  if (last === answered.at(-1)) keepOnly(remembered);
  if (!$('recorded').open) return;
  const lines = (await get('api/record')).reverse().map(({time, name, previous, current, scope, actor, remote}) =>
    element('li', {}, element('time', {className: 'muted', dateTime: time}, new Date(time).toLocaleString()), ' ', element('b', {}, name),
      ` ${previous} → ${current} (${scope}${actor && ', by ' + actor}${remote ? ', in another process' : ''})`));
  const text = lines.map(line => line.textContent).join();
  if (text !== shownRecord) $('record').replaceChildren(...lines);
  shownRecord = text;
}

// While the server is down there is nothing to learn, and a message that is sent then says so itself.
const poll = () => (document.hidden ? Promise.resolve() : update()).catch(() => {}).then(() => setTimeout(poll, 1000));

$('title').textContent = tenant ? `Chat as the tenant "${tenant}"` : 'Chat';
$('console').href = url('./');
startConversation();
poll();
