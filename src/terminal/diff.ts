import { plural } from './format.ts';
import { inert } from './inert.ts';
import { style } from './style.ts';

const HUNK = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;

/** `+3 -1`, without a side that is zero. */
export function renderCounts({ added, removed }: { added: number; removed: number }): string {
  return [added > 0 && style.green(`+${added}`), removed > 0 && style.red(`-${removed}`)].filter(Boolean).join(' ');
}

/** `2 files +3 -1`. */
export function renderSize(size: { files: number; added: number; removed: number }): string {
  return size.files === 0 ? style.dim('no change') : `${plural(size.files, 'file')} ${renderCounts(size)}`.trimEnd();
}

/**
 * Colours unified hunks or a whole patch, and makes it inert. No final newline.
 * Past `maxLines`, the rest is folded into a count.
 */
export function renderDiff(patch: string, { maxLines = Number.POSITIVE_INFINITY } = {}): string {
  const lines = inert(patch).replace(/\n$/, '').split('\n');
  // A count in place of a single line would save nothing.
  const shown = lines.length > maxLines + 1 ? lines.slice(0, maxLines) : lines;
  // Only the hunk's length tells a removed `-- comment` from a file's header.
  let leftInHunk = 0;
  const coloured = shown.map((line) => {
    if (line.startsWith('@@')) {
      const [, before = 1, after = 1] = HUNK.exec(line) ?? [];
      leftInHunk = Number(before) + Number(after);
      return style.dim(line);
    }
    if (leftInHunk <= 0 && /^(diff|---|\+\+\+) /.test(line)) return style.bold(line);
    if (line.startsWith('+') || line.startsWith('-')) {
      leftInHunk -= 1;
      return line.startsWith('+') ? style.green(line) : style.red(line);
    }
    if (line && !line.startsWith(' ')) return style.dim(line);
    leftInHunk -= 2;
    return line;
  });
  if (shown !== lines) coloured.push(style.dim(`… ${plural(lines.length - shown.length, 'more line')}`));
  return coloured.join('\n');
}
