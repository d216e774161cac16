import { isCancel, select } from '@clack/prompts';
import { inertLine } from '../inert.ts';
import { afterSilence, msSinceTyping } from '../keyboard.ts';
import type { Key } from '../keys.ts';
import { style } from '../style.ts';
import type { AskOptions, Choice } from './choice.ts';
import { openWidget } from './widget.ts';

// A key that comes sooner than this was meant for the prompt: nobody has read the question yet.
const READING_MS = 300;
const TYPING_PAUSE_MS = 1000;

const DOWN: Key = { name: 'down', text: '\x1b[B' };
const ENTER: Key = { name: 'enter', text: '\r' };
const REDRAW: Key = { name: 'text', text: '' };

export async function choose<Value>(
  message: string,
  choices: Choice<Value>[],
  options: AskOptions<Value> = {},
): Promise<Value | undefined> {
  let selected = Math.max(
    0,
    choices.findIndex(({ value }) => value === options.initial),
  );
  let listening = false;
  let cancelWait = (): void => {};

  function listenLater(): void {
    listening = false;
    cancelWait();
    cancelWait = afterSilence(Math.max(READING_MS, TYPING_PAUSE_MS - msSinceTyping()), () => {
      listening = true;
      widget.press(REDRAW);
    });
  }

  function move(key: Key): void {
    selected = (selected + (key.name === 'up' ? choices.length - 1 : 1)) % choices.length;
    widget.press(key);
  }

  const widget = openWidget(options, (key, passOn) => {
    const named = key.name === 'text' ? choices.findIndex((choice) => choice.key === key.text.toLowerCase()) : -1;
    if (key.name === 'up' || key.name === 'down') move(key);
    else if (listening && (key.name === 'enter' || named !== -1)) {
      while (named !== -1 && selected !== named) move(DOWN);
      listening = false;
      widget.press(ENTER);
    } else {
      if (key.name !== 'enter') passOn();
      listenLater();
      widget.press(REDRAW);
    }
  });

  listenLater();
  const answer = await select({
    ...widget,
    get message() {
      const help = listening && !widget.signal.aborted ? style.dim('  ↑↓ moves · Enter chooses · Esc backs out') : '';
      return style.bold(inertLine(message)) + help;
    },
    options: choices.map(({ label, hint, key }, value) => ({
      value,
      label: inertLine(label),
      hint: hint ? inertLine(hint) : key,
    })),
    initialValue: selected,
    showInstructions: false,
  });
  cancelWait();
  widget.close();
  return isCancel(answer) ? undefined : choices[answer]?.value;
}
