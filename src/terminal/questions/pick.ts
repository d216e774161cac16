import { inertLine } from '../inert.ts';
import { questionScreen } from '../keyboard.ts';
import { columnsOf } from '../live-region.ts';
import { style } from '../style.ts';
import { padEnd, truncate, widthOf } from '../width.ts';
import type { AskOptions, Choice } from './choice.ts';
import { CARET, framing, oneRow, PROMPTS, type Prompt, runPrompt } from './enquire.ts';
import { GUTTER, openWidget } from './widget.ts';

type Row = { name: string; message: string; details: string };

const MOST_ROWS = 12;
const KEYS = ['backspace', 'up', 'down', 'enter'];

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
  const screen = questionScreen();
  const rows = choices.map(({ label, hint = '' }, index) => ({
    name: String(index + 1),
    message: inertLine(label),
    details: inertLine(hint),
  }));
  const widest = rows.reduce((most, row) => Math.max(most, widthOf(row.message)), 0);
  const limit = Math.max(1, Math.min(MOST_ROWS, (screen.rows || 24) - 3));
  const start = choices.findIndex(({ value }) => value === options.initial);

  const picker: Prompt<Row> = new PROMPTS.AutoComplete({
    ...framing(widget, message, 'Type to search · ↑↓ moves · Enter chooses'),
    choices: rows,
    limit,
    initial: start < limit ? Math.max(0, start) : 0,
    separator: style.dim('›'),
    format() {
      const { status } = picker.state;
      return status === 'submitted'
        ? style.dim(picker.focused?.message)
        : picker.input + (status === 'pending' ? CARET : '');
    },
    suggest(typed: string) {
      picker.index = 0;
      return narrow(rows, typed);
    },
    renderChoice(row: Row, index: number) {
      const labelWidth = Math.min(widest, Math.floor(columnsOf(screen) * 0.6));
      const label = `${row.name.padStart(String(rows.length).length)}  ${padEnd(truncate(row.message, labelWidth), labelWidth)}`;
      const line = index === picker.index ? style.cyan(`› ${label}`) : `  ${label}`;
      return oneRow(`${GUTTER}${line}  ${style.dim(row.details)}`);
    },
    // AutoComplete's own render reads the typed text as a regular expression, and throws on a lone bracket.
    render: PROMPTS.Select.prototype.render,
  });
  return choices[Number(await runPrompt(picker, widget)) - 1]?.value;
}
