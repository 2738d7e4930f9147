// Completes a slash command in the chat's input.
import {$, element, get, url} from './common.js';

const input = $('message');
let choices = [];
let chosen = 0;

export function offer(commands) {
  choices = commands;
  $('commands').replaceChildren(...choices.map((choice, index) => element('li', {
    id: 'command-' + index, role: 'option', ariaSelected: String(index === chosen), onclick: () => complete(choice),
  }, element('b', {}, '/' + choice.command), ' ', choice.hint)));
  input.setAttribute('aria-activedescendant', choices.length ? 'command-' + chosen : '');
}

function complete(choice) {
  input.value = `/${choice.command} `;
  offer([]);
  input.focus();
}

input.addEventListener('input', async () => {
  const text = input.value;
  const typed = /^\/(\S{0,200})$/.exec(text)?.[1];
  chosen = 0;
  offer([]);
  const commands = typed === undefined ? [] : await get(url('api/commands', {typed})).catch(() => []);
  if (input.value === text) offer(commands);
});

/** Returns whether the key was meant for the list of commands. */
export function choose(event) {
  if (!choices.length) return false;
  if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
    chosen = (chosen + (event.key === 'ArrowDown' ? 1 : choices.length - 1)) % choices.length;
    offer(choices);
  } else if (['Enter', 'Tab'].includes(event.key) && !event.shiftKey) {
    complete(choices[chosen]);
  } else if (event.key === 'Escape') {
    offer([]);
  } else {
    return false;
  }
  return true;
}
