import Enquirer from 'enquirer';
import { inertLine } from '../inert.ts';
import { columnsOf } from '../live-region.ts';
import { style } from '../style.ts';
import { padEnd, truncate, widthOf } from '../width.ts';
import type { AskOptions, Choice } from './choice.ts';
import { openWidget } from './widget.ts';

type Row = { name: string; message: string; details: string };
/** The part of enquirer's prompts that is used here; its own types leave them out. */
type Picker = {
  index: number;
  input: string;
  focused?: Row;
  state: { status: 'pending' | 'submitted' | 'cancelled' };
  run(): Promise<string>;
  render(): Promise<void>;
  cancel(): Promise<void>;
  once(event: 'run', listener: () => void): void;
};
type PickerClass = { new (options: object): Picker; prototype: Picker };

const { AutoComplete, Select } = Enquirer as unknown as Record<'AutoComplete' | 'Select', PickerClass>;
const MOST_ROWS = 12;
const MARKS = { pending: style.cyan('◆ '), submitted: style.green('◇ '), cancelled: style.red('■ ') };
const KEYS = ['text', 'paste', 'backspace', 'up', 'down', 'enter'];

/** A row's own number comes first, then the rows that hold every word. */
function narrow(rows: Row[], typed: string): Row[] {
  const words = typed.toLowerCase().split(' ').filter(Boolean);
  const numbered = rows.filter(({ name }) => name === typed.trim());
  const matching = rows.filter(({ message, details }) => {
    const text = `${message} ${details}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
  return [...new Set([...numbered, ...matching])];
}

export async function pick<Value>(
  message: string,
  choices: Choice<Value>[],
  options: AskOptions<Value> = {},
): Promise<Value | undefined> {
  if (choices.length === 0) return undefined;
  // enquirer moves its cursor by one for each key, however much text the key holds.
  const widget = openWidget(options, ({ name, text }) => {
    if (name === 'text' || name === 'paste') for (const unit of text.slice(0, 200)) widget.press({ name, text: unit });
    else if (KEYS.includes(name)) widget.press({ name, text });
  });
  const columns = (): number => columnsOf(widget.output) - 1;
  const rows = choices.map(({ label, hint = '' }, index) => ({
    name: String(index + 1),
    message: inertLine(label),
    details: inertLine(hint),
  }));
  const labelWidth = Math.min(Math.floor(columns() * 0.6), Math.max(...rows.map((row) => widthOf(row.message))));
  const limit = Math.max(1, Math.min(MOST_ROWS, (widget.output.rows || 24) - 3));
  const start = choices.findIndex(({ value }) => value === options.initial);

  const picker: Picker = new AutoComplete({
    stdin: widget.input,
    stdout: widget.output,
    message: style.bold(inertLine(message)),
    choices: rows,
    limit,
    initial: start < limit ? Math.max(0, start) : 0,
    prefix: () => MARKS[picker.state.status],
    separator: style.dim('›'),
    footer: () => style.dim(truncate('└  Type to search · ↑↓ moves · Enter chooses · Esc backs out', columns())),
    format: () => (picker.state.status === 'submitted' ? style.dim(picker.focused?.message) : picker.input),
    styles: {
      strong: String,
      muted: (text = '') => text,
      danger: style.dim,
      pending: String,
      submitted: String,
      cancelled: String,
    },
    suggest(typed: string) {
      picker.index = 0;
      return narrow(rows, typed);
    },
    renderChoice(row: Row, index: number) {
      const label = `${row.name.padStart(String(rows.length).length)}  ${padEnd(truncate(row.message, labelWidth), labelWidth)}`;
      const line = index === picker.index ? style.cyan(`› ${label}`) : `  ${label}`;
      return truncate(`${style.cyan('│')}  ${line}  ${style.dim(row.details)}`, columns());
    },
    // AutoComplete's own render reads the typed text as a regular expression, and throws on a lone bracket.
    render: Select.prototype.render,
  });
  picker.once('run', () => {
    if (widget.signal.aborted) void picker.cancel();
    else widget.signal.onabort = () => void picker.cancel();
  });
  const number = await picker.run().catch(() => undefined);
  widget.signal.onabort = null;
  widget.close();
  return choices[Number(number) - 1]?.value;
}
