import {$, api, element, known} from './common.js';

const conversation = crypto.randomUUID();
const input = $('message');
let choices = [];
let chosen = 0;

function offer(skills) {
  choices = skills;
  $('commands').replaceChildren(...choices.map((skill, index) => element('li', {
    id: 'command-' + index, role: 'option', ariaSelected: String(index === chosen), onclick: () => complete(skill),
  }, element('b', {}, '/' + skill.command), ' ', skill.hint)));
  input.ariaExpanded = String(choices.length > 0);
  input.setAttribute('aria-activedescendant', choices.length ? 'command-' + chosen : '');
}

function complete(skill) {
  input.value = `/${skill.command} `;
  offer([]);
  input.focus();
}

input.oninput = () => {
  const typed = /^\/(\S*)$/.exec(input.value.toLowerCase())?.[1];
  chosen = 0;
  offer(typed === undefined ? [] : known.skills
    .filter(skill => skill.state !== 'disable' && skill.userInvocable && skill.command.includes(typed))
    .sort((a, b) => b.command.startsWith(typed) - a.command.startsWith(typed)).slice(0, 8));
};

input.onkeydown = event => {
  if (!choices.length) return;
  if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
    chosen = (chosen + (event.key === 'ArrowDown' ? 1 : choices.length - 1)) % choices.length;
    offer(choices);
  } else if (event.key === 'Enter' || (event.key === 'Tab' && !event.shiftKey)) {
    complete(choices[chosen]);
  } else if (event.key === 'Escape') {
    offer([]);
  } else {
    return;
  }
  event.preventDefault();
};

$('chat').onsubmit = async event => {
  event.preventDefault();
  const message = input.value;
  if (!message.trim()) return;
  input.value = '';
  offer([]);
  const reply = element('li', {}, '…');
  $('turns').append(element('li', {className: 'mine'}, message), reply);
  try {
    const answer = await api('chat', {message, conversation});
    reply.replaceChildren(answer.text);
    if (!answer.modelAnswered) {
      reply.append(' Set OPENAI_API_KEY or OPENAI_BASE_URL to use one.', element('details', {},
        element('summary', {}, 'The request that would be sent'),
        element('pre', {tabIndex: 0}, JSON.stringify(JSON.parse(answer.request), null, 2))));
    }
  } catch (error) {
    reply.replaceChildren(error.message);
  }
  $('turns').scrollTop = $('turns').scrollHeight;
};
