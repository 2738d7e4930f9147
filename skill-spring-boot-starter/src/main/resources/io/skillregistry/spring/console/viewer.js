// Shows the start of a file as text. It stops reading at the limit, however large the file is.
import {element, request} from './common.js';

const MOST_CHARACTERS = 100_000;

export const cut = text => text.length > MOST_CHARACTERS
  ? text.slice(0, MOST_CHARACTERS) + '\n\n[Only the first 100,000 characters are shown. Download it to read the rest.]'
  : text;

export async function readStart(address) {
  try {
    const reader = (await request(address)).body.pipeThrough(new TextDecoderStream()).getReader();
    let text = '';
    while (text.length <= MOST_CHARACTERS) {
      const {done, value} = await reader.read();
      if (done) break;
      text += value;
    }
    await reader.cancel();
    return text.includes('\0') ? 'This is a binary file.' : cut(text);
  } catch (error) {
    return error.message;
  }
}

export const download = (address, path, label = 'Download') =>
  element('a', {href: address, download: path.split('/').pop()}, label);
