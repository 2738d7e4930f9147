// The chat, and the preview of the list that its model gets.
import {choose, offer} from './commands.js';
import {$, badge, button, element, muted, page, request, url} from './common.js';
import {watch} from './live.js';
import {download} from './viewer.js';

const TRIGGERS = {USER: 'your command', MODEL: 'the model\'s choice', APPLICATION: 'the application\'s choice'};
const input = $('message');
let conversation;
let running;

function startConversation() {
  running?.abort();
  conversation = crypto.randomUUID();
  $('turns').replaceChildren();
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
  ...end.skills.map(skill => element('p', {className: 'muted used'}, 'Used ', badge(skill.name, 'active'),
    skill.carried ? ' from an earlier turn' : ` by ${TRIGGERS[skill.trigger]}`,
    skill.version && `, version ${skill.version.slice(0, 12)}`, ' ',
    element('code', {title: skill.digest}, skill.digest.slice(0, 19)))),
  !end.skills.length && !end.failure && muted('No skill was used.'),
  ...end.filesRead.map(file => muted(`Read ${file.path} of ${file.skill}`)),
  ...end.commands.map(command => muted('Ran ', element('code', {}, command))),
  ...end.filesMade.map(file => element('p', {className: 'made'},
    download('api/chat/files/' + file.id, file.path, file.path), ` (${file.size} bytes)`)),
  end.sent && element('details', {}, element('summary', {}, 'What the model was sent'), element('pre', {tabIndex: 0}, end.sent)),
].filter(Boolean);

async function send(message, files) {
  if (running) return;
  const body = new FormData();
  body.append('question', new Blob([JSON.stringify({message, conversation, tenant: page.tenant})], {type: 'application/json'}));
  files.forEach(file => body.append('files', file));
  const text = element('p', {className: 'text'});
  const waiting = element('p', {className: 'muted', ariaHidden: 'true'}, 'Waiting for the model…');
  const reply = element('li', {ariaBusy: 'true'}, text, waiting);
  const scroll = () => $('turns').scrollTop = $('turns').scrollHeight;
  $('turns').append(element('li', {className: 'mine'}, message, ...files.map(file => muted('Attached ' + file.name))), reply);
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
      if (chunk.end) {
        failure = chunk.end.failure;
        reply.append(...usage(chunk.end));
      }
    }
  } catch (error) {
    failure = running.signal.aborted ? 'You stopped the reply.' : error.message;
  }
  waiting.replaceWith(failure && element('p', {className: 'error'}, failure, ' The conversation goes on without this message. ',
    button('Send it again', () => send(message, files), {className: 'link'})));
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
addEventListener('tenant', startConversation);

watch($('prompt'), () => url('api/prompt', {query: input.value.slice(0, 500)}), prompt => {
  $('prompt').textContent = prompt.text || 'Nothing: no skill is active.';
  $('size').textContent = `${prompt.characters} characters${prompt.overBudget ? ', cut to the budget' : ''}`;
});
