// Questions as numbered lines, for a screen reader or a terminal that cannot redraw.
import { inertLine } from '../inert.ts';
import { questionScreen } from '../keyboard.ts';
import { readLine, readNewLine, unreadLine } from '../line-input.ts';
import type { AskOptions, Choice } from './choice.ts';

const say = (text: string): void => void questionScreen().write(text);

/** What a person typed before the question came was no answer to it. */
const readAnswer = process.stdin.isTTY ? readNewLine : readLine;

function choiceNamed<Value>(choices: Choice<Value>[], line: string): Choice<Value> | undefined {
  const typed = line.trim().toLowerCase();
  return choices.find(({ label, key }, index) => [String(index + 1), label.toLowerCase(), key].includes(typed));
}

/** An empty line is never an answer, since it may have been typed before the question came. */
export async function choose<Value>(
  message: string,
  choices: Choice<Value>[],
  { signal }: AskOptions<Value> = {},
): Promise<Value | undefined> {
  const rows = choices.map(({ label, hint }, index) => inertLine(`${index + 1}. ${label}${hint ? ` (${hint})` : ''}`));
  say(`${[inertLine(message), ...rows].join('\n')}\n`);
  for (;;) {
    say(`Type a number from 1 to ${choices.length}:\n`);
    const line = await readAnswer(signal);
    if (line === undefined) return undefined;
    const choice = choiceNamed(choices, line);
    if (choice) return choice.value;
    if (!process.stdin.isTTY) {
      // A pipe cannot be asked again: this was its next message.
      unreadLine(line);
      return undefined;
    }
  }
}

export async function text(message: string, { initial, signal }: AskOptions<string> = {}): Promise<string | undefined> {
  say(`${inertLine(initial ? `${message} (${initial})` : message)}\n`);
  const line = await readAnswer(signal);
  return line === undefined ? undefined : line.trim() || (initial ?? '');
}
