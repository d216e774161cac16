// Asks for a server's address and key. The key is never shown.
import { inertLine } from '../terminal/inert.ts';
import { questionScreen } from '../terminal/keyboard.ts';
import { readNewLine } from '../terminal/line-input.ts';
import { CARET, framing, oneRow, PROMPTS, type Prompt, runPrompt } from '../terminal/questions/enquire.ts';
import { GUTTER, openWidget } from '../terminal/questions/widget.ts';
import { createQuestions } from '../terminal/questions.ts';
import { canRedraw, style } from '../terminal/style.ts';

type KeyRequest = { title: string; hint: string; address?: string; signal: AbortSignal };
export type KeyAnswer = { key: string; address?: string };

type Field = { name: keyof KeyAnswer; message: string; input: string };

const MOST_DOTS = 32;
const LONGEST_PASTE = 8192;

async function drawnForm({ title, hint, address, signal }: KeyRequest): Promise<KeyAnswer | undefined> {
  const widget = openWidget({ signal }, ({ name, text }) => {
    const field = form.choices[form.index];
    if (!field) return;
    // enquirer redraws for each character and would show a key as it is typed, so the text is kept here.
    if (name === 'text' || name === 'paste') field.input += text.slice(0, LONGEST_PASTE).replace(/\s/g, '');
    else if (name === 'backspace') field.input = field.input.slice(0, -1);
    else if (name === 'ctrl+u') field.input = '';
    if (name === 'up' || name === 'down') widget.press({ name, text });
    else if (name === 'enter') widget.press({ name, text: field.name === 'key' ? '\r' : '\x1b[B' });
    else widget.press({ name: 'right', text: '\x1b[C' });
  });
  const fields = [
    ...(address === undefined ? [] : [{ name: 'address', message: 'Address' }]),
    { name: 'key', message: 'API key' },
  ];

  const form: Prompt<Field> = new PROMPTS.Form({
    ...framing(widget, title, 'Enter sends'),
    choices: fields,
    separator: ' ',
    format: () => '',
    renderChoice({ name, message, input = '' }: Field, index: number) {
      const shown = name === 'key' ? '•'.repeat(Math.min(input.length, MOST_DOTS)) : inertLine(input);
      const focused = form.state.status === 'pending' && index === form.index;
      const rest = input ? '' : style.dim(name === 'key' ? hint : address);
      const label = focused ? style.cyan(`› ${message}`) : `  ${message}`;
      return oneRow(`${GUTTER}${label}  ${shown}${focused ? CARET : ''}${rest}`);
    },
  });
  const isSent = await runPrompt(form, widget);
  const typed = (name: string): string => form.choices.find((field) => field.name === name)?.input ?? '';
  return isSent ? { key: typed('key'), address: typed('address') || address } : undefined;
}

/** Raw mode is the only way to switch the echo off, and it makes Ctrl-C and Backspace ours to handle. */
async function readUnseenLine(signal: AbortSignal): Promise<string | undefined> {
  const backOut = new AbortController();
  const watch = (bytes: Buffer): void => void (/[\x03\x04]/.test(String(bytes)) && backOut.abort());
  process.stdin.setRawMode(true).on('data', watch);
  const line = await readNewLine(AbortSignal.any([signal, backOut.signal]));
  process.stdin.off('data', watch).setRawMode(false);
  return line && [...line].reduce((text, each) => (each === '\x7f' ? text.slice(0, -1) : text + each), '').trim();
}

async function plainForm({ title, hint, address: initial, signal }: KeyRequest): Promise<KeyAnswer | undefined> {
  const address = initial && (await createQuestions(false).text(`${title}: address`, { initial, signal }));
  if (initial && !address) return undefined;
  const typed = readUnseenLine(signal);
  questionScreen().write(`${title}: API key, not shown as you type (${hint})\r\n`);
  const key = await typed;
  return key === undefined ? undefined : { key, address };
}

/** With an `address` it asks for one too, and offers that. Undefined when the user backs out. */
export const askForKey = (request: KeyRequest): Promise<KeyAnswer | undefined> =>
  canRedraw(questionScreen()) ? drawnForm(request) : plainForm(request);
