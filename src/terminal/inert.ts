const CONTROLS = '\\0-\\x08\\x0b-\\x1f\\x7f-\\x9f\\u061c\\u200e\\u200f\\u2028-\\u202e\\u2066-\\u2069';
const INVISIBLES = '\\xa0\\xad\\u115f\\u1160\\u180e\\u2000-\\u200d\\u202f\\u205f-\\u2065\\u3164\\ufeff\\uffa0';
const ACTIVE = new RegExp(`[${CONTROLS}]`, 'g');
const UNSEEN = new RegExp(`[${CONTROLS}${INVISIBLES}\\u{e0000}-\\u{e01ef}]`, 'gu');
const CONTROL_PICTURES = 0x2400;

function picture(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  if (code < 0x20) return String.fromCharCode(CONTROL_PICTURES + code);
  return `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`;
}

/** Text that cannot act on a terminal: control and direction characters are shown, as in `␛[2J`. Keeps lines and tabs. */
export const inert = (text: string): string => text.replaceAll('\r\n', '\n').replace(ACTIVE, picture);

/** The same on one line, for a title or a cell. */
export const inertLine = (text: string): string => inert(text).replace(/\s+/g, ' ').trim();

/** For what the user approves: carriage returns, odd spaces and characters of no width are shown too. */
export const revealed = (text: string): string => text.replace(UNSEEN, picture);

/** A command's output without its colours, and with only the last state of each progress bar. */
export function inertOutput(output: string): string {
  const lines = output.replace(/\x1b\[[0-?]*[ -/]*[@-~]/g, '').split('\n');
  return inert(lines.map((line) => line.split('\r').findLast(Boolean) ?? '').join('\n'));
}
