import { style } from '../style.ts';
import { widthOf, wrap } from '../width.ts';
import { createHighlighter, type Highlighter } from './code.ts';
import { type Container, enterContainers, leaveContainers, RULE } from './containers.ts';
import { endsInsideSpan, renderInline } from './inline.ts';
import { type MarkdownTable, startTable } from './table.ts';

export type Layout = { columns(): number /** No drawing characters, for screen readers. */; plain?: boolean };

/** Where the text stands between two lines. It is small, so an unfinished line is tried out on a copy. */
type Blocks = {
  layout: Layout;
  /** Rows that will not change any more. */
  rows: string[];
  containers: Container[];
  started: boolean;
  blankOwed: boolean;
  fence?: { marker: string; indent: number; highlighter: Highlighter };
  table?: MarkdownTable;
  /** Source that the next line may give another meaning: a table's head, or text with a span left open. */
  held?: string;
  /** The last row so far of a long line that arrives in parts. */
  openRow?: string;
};

const FENCE = /^( *)(`{3,}(?=[^`]*$)|~{3,})\s*(.*)/;
const HEADING = /^ {0,3}(#{1,6})[ \t]+/;
const LONGEST_HELD = 400;
const NARROWEST = 8;

export const createBlocks = (layout: Layout): Blocks => ({
  layout,
  rows: [],
  containers: [],
  started: false,
  blankOwed: false,
});

const marginOf = (containers: Container[]): string => containers.map(({ margin }) => margin).join('');

const roomIn = ({ layout, containers }: Blocks): number =>
  Math.max(NARROWEST, layout.columns() - widthOf(marginOf(containers)));

function emitBare(blocks: Blocks, row: string): void {
  if (blocks.blankOwed && blocks.started) {
    blocks.rows.push(marginOf(blocks.containers.filter(({ mark }) => !mark)).trimEnd());
  }
  blocks.rows.push(row);
  blocks.started = true;
  blocks.blankOwed = false;
}

function emit(blocks: Blocks, rows: string[]): void {
  for (const row of rows) {
    const { containers } = blocks;
    emitBare(blocks, (containers.map(({ mark, margin }) => mark || margin).join('') + row).trimEnd());
    if (containers.at(-1)?.mark) blocks.containers = containers.map((container) => ({ ...container, mark: '' }));
  }
}

/** Goes on with the open row, if there is one. With `more`, the line has not ended and its last row stays open. */
export function addText(blocks: Blocks, source: string, more = false): void {
  const rows = wrap((blocks.openRow ?? '') + renderInline(source), roomIn(blocks));
  blocks.openRow = more ? rows.pop() : undefined;
  emit(blocks, rows);
}

/** Gives up waiting for the next line. */
export function settle(blocks: Blocks): void {
  if (blocks.held !== undefined) addText(blocks, blocks.held);
  if (blocks.table) emit(blocks, blocks.table.waiting(roomIn(blocks)));
  blocks.held = undefined;
  blocks.table = undefined;
}

const fenceRow = ({ layout }: Blocks, info: string): string =>
  layout.plain ? `\`\`\`${info}` : style.dim(`─── ${info}`.trimEnd());

/** Code has no margin and is not wrapped, so that it copies as it was written. False if the line is not code. */
function addCode(blocks: Blocks, line: string, fence: NonNullable<Blocks['fence']>): boolean {
  const { kept, rest } = leaveContainers(blocks.containers, line);
  const leftQuote = blocks.containers.slice(kept.length).some(({ kind }) => kind === 'quote');
  const indent = rest.search(/[^ ]|$/);
  const closes = indent < fence.indent + 4 && rest.startsWith(fence.marker, indent) && /^ *(`+|~+)\s*$/.test(rest);
  if (closes || leftQuote) {
    emitBare(blocks, fenceRow(blocks, ''));
    blocks.fence = undefined;
    blocks.blankOwed = true;
  } else emitBare(blocks, fence.highlighter.line(rest.slice(Math.min(indent, fence.indent))));
  return !leftQuote;
}

/** False if the line is not a row of a table. */
function addTableRow(blocks: Blocks, line: string): boolean {
  if (!line.includes('|')) return false;
  if (blocks.table) {
    emit(blocks, blocks.table.add(line, roomIn(blocks)));
    return true;
  }
  if (blocks.held === undefined) return false;
  const headAt = blocks.held.lastIndexOf('\n') + 1;
  blocks.table = startTable(blocks.held.slice(headAt), line, blocks.layout.plain ?? false);
  if (!blocks.table) return false;
  if (headAt > 0) addText(blocks, blocks.held.slice(0, headAt - 1));
  blocks.held = undefined;
  return true;
}

function addHeading(blocks: Blocks, line: string, level: number): void {
  const title = style.bold(renderInline(line.replace(HEADING, '').replace(/ #+$/, '').trimEnd()));
  const marked = style.isColorSupported || blocks.layout.plain ? title : `${'#'.repeat(level)} ${title}`;
  blocks.blankOwed = true;
  emit(blocks, wrap(level === 1 ? style.underline(marked) : marked, roomIn(blocks)));
  blocks.blankOwed = level < 3;
}

/** False if the line is ordinary text. */
function addBlock(blocks: Blocks, line: string): boolean {
  const [, indent = '', marker, info = ''] = FENCE.exec(line) ?? [];
  const level = HEADING.exec(line)?.[1]?.length;
  const isIndentedCode = /^( {4}|\t)/.test(line) && blocks.containers.length === 0 && blocks.held === undefined;
  const isBlank = line.trim() === '';
  if (!(marker || level || isBlank || isIndentedCode || RULE.test(line))) return false;
  settle(blocks);
  if (blocks.containers.at(-1)?.mark && (marker || isBlank)) emit(blocks, ['']);
  else if (marker || isBlank) blocks.blankOwed = true;
  if (marker) {
    emitBare(blocks, fenceRow(blocks, info));
    blocks.fence = { marker, indent: indent.length, highlighter: createHighlighter(info.split(/[\s:,{]/)[0] ?? '') };
  } else if (level) addHeading(blocks, line, level);
  else if (isBlank) return true;
  else if (isIndentedCode) emitBare(blocks, line);
  else emit(blocks, [blocks.layout.plain ? '' : style.dim('─'.repeat(Math.min(roomIn(blocks), 80)))]);
  return true;
}

/** Takes one inert line. With `more`, it is the start of a long line of text, and `addText` takes the rest. */
export function addLine(blocks: Blocks, line: string, more = false): void {
  if (blocks.fence && addCode(blocks, line, blocks.fence)) return;
  const { kept, rest: inner } = leaveContainers(blocks.containers, line);
  const { entered, rest } = enterContainers(inner, kept.length, blocks.layout.plain ?? false);
  if (entered.length > 0 || kept !== blocks.containers) {
    settle(blocks);
    blocks.containers = [...kept, ...entered];
  }
  if (!more && (addBlock(blocks, rest) || addTableRow(blocks, rest))) return;
  const continues = blocks.held !== undefined && endsInsideSpan(blocks.held);
  const text = continues ? `${blocks.held}\n${rest}` : rest;
  if (continues) blocks.held = undefined;
  settle(blocks);
  if (!more && (rest.includes('|') || (text.length < LONGEST_HELD && endsInsideSpan(text)))) {
    if (continues && text.length >= LONGEST_HELD) addText(blocks, text.slice(0, -rest.length - 1));
    blocks.held = continues && text.length >= LONGEST_HELD ? rest : text;
  } else addText(blocks, text, more);
}

/** How everything that still waits would look if `line` came next and ended the text. */
export function tryLine(blocks: Blocks, line: string): string[] {
  const { fence, table } = blocks;
  const copy: Blocks = {
    ...blocks,
    rows: [],
    fence: fence && { ...fence, highlighter: { ...fence.highlighter, line: fence.highlighter.peek } },
    table: table && { ...table, add: () => [] },
  };
  if (copy.openRow !== undefined) addText(copy, line);
  else if (line) addLine(copy, line);
  settle(copy);
  return copy.rows;
}
