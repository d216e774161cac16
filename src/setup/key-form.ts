// Asks for a server's address and key. The key is never shown.
import Enquirer from 'enquirer';
import { inertLine } from '../terminal/inert.ts';
import { questionScreen } from '../terminal/keyboard.ts';
import { readNewLine } from '../terminal/line-input.ts';
import { columnsOf } from '../terminal/live-region.ts';
import { openWidget } from '../terminal/questions/widget.ts';
import { createQuestions } from '../terminal/questions.ts';
import { canRedraw, style } from '../terminal/style.ts';
import { truncate } from '../terminal/width.ts';

export type KeyRequest = { title: string; hint: string; address?: string; signal: AbortSignal };
export type KeyAnswer = { key: string; address?: string };

type Field = { name: keyof KeyAnswer; message: string; input: string };
/** The part of enquirer's form that is used here; its own types leave it out. */
type Form = {
  index: number;
  choices: Field[];
  state: { status: 'pending' | 'submitted' | 'cancelled' };
  run(): Promise<unknown>;
  cancel(): Promise<void>;
  once(event: 'run', listener: () => void): void;
};

const { Form } = Enquirer as unknown as { Form: new (options: object) => Form };
const MARKS = { pending: style.cyan('◆ '), submitted: style.green('◇ '), cancelled: style.red('■ ') };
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
  const line = (text: string): string => truncate(text, columnsOf(widget.output) - 1);
  const isOpen = (): boolean => form.state.status === 'pending';
  const fields = [
    ...(address === undefined ? [] : [{ name: 'address', message: 'Address' }]),
    { name: 'key', message: 'API key' },
  ];

  const form: Form = new Form({
    stdin: widget.input,
    stdout: widget.output,
    message: style.bold(title),
    choices: fields,
    prefix: () => MARKS[form.state.status],
    separator: ' ',
    format: () => '',
    footer: () => style.dim(line('└  Enter sends · Esc backs out')),
    styles: { strong: String, muted: (text = '') => text, pending: String, submitted: String, cancelled: String },
    renderChoice({ name, message, input = '' }: Field, index: number) {
      const shown = name === 'key' ? '•'.repeat(Math.min(input.length, MOST_DOTS)) : inertLine(input);
      const focused = isOpen() && index === form.index;
      const rest = input ? '' : style.dim(name === 'key' ? hint : address);
      const label = focused ? style.cyan(`› ${message}`) : `  ${message}`;
      return line(`${style.cyan('│')}  ${label}  ${shown}${focused ? style.inverse(' ') : ''}${rest}`);
    },
  });
  form.once('run', () => {
    if (widget.signal.aborted) void form.cancel();
    else widget.signal.onabort = () => void form.cancel();
  });
  const isSent = await form.run().then(Boolean, () => false);
  widget.signal.onabort = null;
  widget.close();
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
