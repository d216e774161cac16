import { inert } from '../inert.ts';
import { addLine, addText, createBlocks, type Layout, settle, tryLine } from './blocks.ts';
import { endsInsideSpan } from './inline.ts';

/** Renders text as it arrives. However it was split, the finished rows are the same, and each is rendered once. */
export type MarkdownStream = {
  write(text: string): void;
  /** The rows finished since the last call. */
  take(): string[];
  /** The unfinished rows, as they look for now. */
  preview(): string[];
  /** Finishes the text and takes what is left. */
  end(): string[];
};

/** A long line is rendered in parts: at the first of these lengths that no span crosses, else at the last. */
const PART_LENGTHS = [240, 480, 960, 1920];
const LONGEST_PART = 1920;

export function createMarkdownStream(layout: Layout): MarkdownStream {
  const blocks = createBlocks(layout);
  let arrived = '';
  /** The unfinished line, or what is left of it. */
  let line = '';
  /** The start of a long line that cannot be rendered in parts. */
  let overflow = '';

  /** Depends only on the text up to each length, so that chunking cannot move the cut. */
  function nextCut(): number | undefined {
    const isWhole = blocks.fence || (blocks.openRow === undefined && (blocks.table || /^\s?[|#]/.test(line)));
    for (const length of isWhole ? [LONGEST_PART] : PART_LENGTHS) {
      if (line.length <= length) return undefined;
      const space = line.slice(0, length).search(/ +[^ ]*$/);
      if (space > length / 2 && (length === LONGEST_PART || !endsInsideSpan(line.slice(0, space)))) return space;
    }
    return LONGEST_PART - ((line.codePointAt(LONGEST_PART - 1) ?? 0) > 0xffff ? 1 : 0);
  }

  function extendLine(text: string): void {
    line += text;
    for (let cut = nextCut(); cut !== undefined; cut = nextCut()) {
      const part = inert(line.slice(0, cut));
      line = line.slice(cut);
      if (blocks.fence) overflow += part;
      else if (blocks.openRow === undefined) addLine(blocks, part, true);
      else addText(blocks, part, true);
    }
  }

  const shownLine = (): string => inert(line.endsWith('\r') ? line.slice(0, -1) : line);

  function endLine(): void {
    if (blocks.openRow === undefined) addLine(blocks, overflow + shownLine());
    else addText(blocks, shownLine());
    line = '';
    overflow = '';
  }

  function digest(): void {
    for (const [index, text] of arrived.split('\n').entries()) {
      if (index > 0) endLine();
      extendLine(text);
    }
    arrived = '';
  }

  function take(): string[] {
    digest();
    return blocks.rows.splice(0);
  }

  return {
    write(text) {
      arrived += text;
    },
    take,
    preview() {
      digest();
      return tryLine(blocks, shownLine().toWellFormed());
    },
    end() {
      digest();
      if (line) endLine();
      settle(blocks);
      return take();
    },
  };
}

// Patterns are compiled on first use, which would hold up the first words of a reply. This file loads before they come.
const sample = createMarkdownStream({ columns: () => 20 });
sample.write('# a\n- **b** *c* `d` [e](f) and more words\n```ts\nlet g = h("i", 1);\n```\n');
sample.end();
