// What the questions that enquirer draws have in common.
import Enquirer from 'enquirer';
import { inertLine } from '../inert.ts';
import { questionScreen } from '../keyboard.ts';
import { columnsOf } from '../live-region.ts';
import { style } from '../style.ts';
import { truncate } from '../width.ts';
import { GUTTER, type Widget } from './widget.ts';

/** The part of enquirer's prompts that is used here; its own types leave it out. */
export type Prompt<Row> = {
  index: number;
  input: string;
  choices: Row[];
  focused?: Row;
  state: { status: 'pending' | 'submitted' | 'cancelled' };
  run(): Promise<unknown>;
  render(): Promise<void>;
  cancel(): Promise<void>;
  once(event: 'run', listener: () => void): void;
};

type PromptClass = { new <Row>(options: object): Prompt<Row>; prototype: Prompt<unknown> };

export const PROMPTS = Enquirer as unknown as Record<'AutoComplete' | 'Select' | 'Form', PromptClass>;
export const CARET = style.inverse(' ');

const MARKS = { pending: style.cyan('◆ '), submitted: style.green('◇ '), cancelled: style.red('■ ') };
const STYLES = { strong: String, muted: (text = '') => text, pending: String, submitted: String, cancelled: String };

export const oneRow = (text: string): string => truncate(text, columnsOf(questionScreen()));

/** The options that connect a prompt to the widget and give it the look of the other questions. */
export function framing({ input, output }: Widget, message: string, help: string): object {
  return {
    stdin: input,
    stdout: output,
    message: style.bold(inertLine(message)),
    prefix: ({ status }: Prompt<unknown>['state']) => MARKS[status],
    footer: () => style.dim(oneRow(`└  ${help} · Esc backs out`)),
    styles: { ...STYLES, danger: (text: string) => GUTTER + style.dim(text) },
  };
}

/** Closes the widget afterwards. Undefined when the user backs out. */
export async function runPrompt<Row>(prompt: Prompt<Row>, { signal, close }: Widget): Promise<unknown> {
  const redraw = (): void => void prompt.render();
  prompt.once('run', () => {
    if (signal.aborted) void prompt.cancel();
    else signal.onabort = () => void prompt.cancel();
  });
  questionScreen().on('resize', redraw);
  const answer = await prompt.run().catch(() => undefined);
  questionScreen().off('resize', redraw);
  signal.onabort = null;
  close();
  return answer;
}
