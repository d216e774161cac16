/** Finished lines, evenly spaced: a blank line between entries, except in a run of one-line tool calls or notices. */
export type Page = {
  /** A whole entry. No lines, no entry. */
  add(kind: string, lines: string[]): void;
  /** Lines of an entry that comes in pieces. */
  extend(kind: string, lines: string[]): void;
  endEntry(): void;
  isOpen(kind: string): boolean;
  endWithBlank(): void;
  /** Lines whose author does the spacing. */
  print(text: string): void;
  /** The blank line, if any, that would come before such an entry. */
  gapBefore(kind: string): string[];
  take(): string;
};

const PACKED = ['tool', 'notice'];

export function createPage(): Page {
  let text = '';
  /** Undefined at the top, and after a blank line that ends a turn. */
  let last: { kind: string; open: boolean; packed: boolean } | undefined;

  const gapBefore = (kind: string): string[] =>
    !last || (last.kind === kind && (last.open || last.packed)) ? [] : [''];

  function append(kind: string, lines: string[], open: boolean): void {
    if (lines.length === 0) return;
    text += `${[...gapBefore(kind), ...lines].join('\n')}\n`;
    last = { kind, open, packed: lines.length === 1 && PACKED.includes(kind) };
  }

  return {
    add: (kind, lines) => append(kind, lines, false),
    extend: (kind, lines) => append(kind, lines, true),
    endEntry() {
      if (last) last.open = false;
    },
    isOpen: (kind) => last?.kind === kind && last.open,
    endWithBlank() {
      if (last) text += '\n';
      last = undefined;
    },
    print(lines) {
      text += lines.endsWith('\n') ? lines : `${lines}\n`;
    },
    gapBefore,
    take() {
      const taken = text;
      text = '';
      return taken;
    },
  };
}
