import { emitKeypressEvents, type Key as ReadlineKey } from 'node:readline';
import { PassThrough } from 'node:stream';

export type Key = {
  /** `text`, `paste`, or a name such as `enter`, `shift+tab`, `ctrl+a` or `alt+left`. */
  name: string;
  /** What was typed or pasted; for a named key, its bytes on a classic terminal. */
  text: string;
};

type KeyDecoder = {
  write(chunk: string): void;
  /** How long to wait for the rest, when the input ends inside a paste or in what may be a longer sequence. */
  patienceMs(): number | undefined;
  /** Call when nothing has come in that time. */
  flush(): void;
};

const ESCAPE_WAIT_MS = 50;
const BROKEN_OFF_MS = 10_000;

const ESCAPE = '\x1b';
const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
const UNFINISHED = /\x1b{1,2}(O|\[\[?[0-?]*)?$/y;
const TOKEN = /\x1b{1,2}(\[\[?[0-?]*[$@-~]|O[@-~])|\x1b[^\x1b]|[^\0-\x1f\x7f]+|./suy;
const CONTROL = /^[\0-\x1f\x7f]/;

const KITTY_KEY = /^\x1b\[(?<code>\d+)(:\d*(:(?<latin>\d+))?)?(;(?<modifiers>\d+))?u$/;
const XTERM_KEY = /^\x1b\[27;(?<modifiers>\d+);(?<code>\d+)~$/;
const FIRST_KEYPAD_CODE = 57399;
const KEYPAD = [
  ...'0123456789./*-+\r=,',
  ...['D', 'C', 'A', 'B', '5~', '6~', 'H', 'F', '2~', '3~'].map((end) => `\x1b[${end}`),
];

/** Terminals that can tell Shift+Enter from Enter spell every modified key in a way that readline does not know. */
function classicBytes(token: string): string {
  const key = (KITTY_KEY.exec(token) ?? XTERM_KEY.exec(token))?.groups;
  // Caps Lock and Num Lock count as modifiers there.
  if (!key) return token.replace(/(?<=;)\d{2,3}(?=[A-Z~]$)/, (modifiers) => String(Number(modifiers) % 64));
  const held = Number(key.modifiers ?? 1) - 1;
  const [shift, alt, ctrl, other] = [held & 1, held & 2, held & 4, held & 56];
  const code = Number(key.latin ?? key.code);
  const character = KEYPAD[code - FIRST_KEYPAD_CODE] ?? (code < 0xd800 ? String.fromCharCode(code) : '');
  if (other || !character) return '';
  if (character === '\r' && (shift || ctrl)) return '\n';
  if (character === '\t' && shift) return '\x1b[Z';
  if (ctrl && character === '\x7f') return '\x17';
  if (ctrl && '-/'.includes(character)) return '\x1f';
  if (ctrl && !/^[@-~]$/.test(character)) return '';
  return (alt ? ESCAPE : '') + (ctrl ? String.fromCharCode(code & 31) : character);
}

const RENAMED: Record<string, string> = { return: 'enter', enter: 'ctrl+j' };
const NAMED_HERE: Record<string, string> = { [ESCAPE]: 'escape', '\x1f': 'ctrl+_' };

function nameOf(bytes: string): string {
  const known = CONTROL.test(bytes) ? NAMED_HERE[bytes] : 'text';
  if (known) return known;
  if (bytes.startsWith(ESCAPE + ESCAPE)) return `alt+${nameOf(bytes.slice(1))}`;
  // Each sequence gets its own stream, so one that readline finds incomplete cannot swallow the next key.
  const stream = new PassThrough();
  const keys: ReadlineKey[] = [];
  emitKeypressEvents(stream);
  stream.on('keypress', (_, key) => keys.push(key)).emit('data', bytes);
  const { name = 'unknown', ctrl, meta, shift } = keys[0] ?? {};
  return `${ctrl ? 'ctrl+' : ''}${meta ? 'alt+' : ''}${shift ? 'shift+' : ''}${RENAMED[name] ?? name}`;
}

/** Cuts the input into whole sequences, however it was split over reads, and lets readline name them. */
export function createKeyDecoder(onKey: (key: Key) => void): KeyDecoder {
  let rest = '';
  let pasted: string | undefined;

  const decode = (bytes: string): void => onKey({ name: nameOf(bytes), text: bytes });

  function endPaste(text: string): void {
    pasted = undefined;
    onKey({ name: 'paste', text: text.replace(/\r\n?/g, '\n') });
  }

  function takePaste(before: string): boolean {
    const end = rest.indexOf(PASTE_END);
    const taken = end === -1 ? Math.max(0, rest.length - PASTE_END.length) : end;
    pasted = before + rest.slice(0, taken);
    rest = rest.slice(end === -1 ? taken : end + PASTE_END.length);
    if (end !== -1) endPaste(pasted);
    return end !== -1;
  }

  function takeKey(): boolean {
    UNFINISHED.lastIndex = TOKEN.lastIndex = 0;
    const token = !UNFINISHED.test(rest) && TOKEN.exec(rest)?.[0];
    if (!token) return false;
    rest = rest.slice(token.length);
    const bytes = token.startsWith(ESCAPE) ? classicBytes(token) : token;
    if (token.endsWith(PASTE_START)) pasted = '';
    else if (bytes) decode(bytes);
    return true;
  }

  return {
    write(chunk) {
      rest += chunk;
      while (pasted === undefined ? takeKey() : takePaste(pasted));
    },
    patienceMs() {
      if (pasted === undefined && rest === '') return undefined;
      // More than `ESC [` is no key of its own, so only a broken connection can leave it unfinished.
      return pasted === undefined && rest.length <= 2 ? ESCAPE_WAIT_MS : BROKEN_OFF_MS;
    },
    flush() {
      const held = rest;
      rest = '';
      if (pasted !== undefined) endPaste(pasted + held);
      else if (held.endsWith(ESCAPE)) decode(ESCAPE);
    },
  };
}
