import { diffArrays } from 'diff';

const PATIENCE_MS = 5_000;

/** Lines `from` up to `to` of the common text become `lines`. */
type Edit = { from: number; to: number; lines: string[] };

export const isBinary = (bytes: Buffer): boolean => bytes.subarray(0, 8000).includes(0);

/** Latin-1 maps each byte to one character and back, so any encoding and any line ending comes through unchanged. */
const linesOf = (bytes: Buffer): string[] => bytes.toString('latin1').match(/[^\n]*\n|[^\n]+/g) ?? [];

/**
 * Combines two sets of changes to `common`, by lines. Undefined when they conflict.
 * Unlike in git, changes to neighbouring lines do not conflict: people often add a line right below the agent's.
 */
export function mergeBytes(common: Buffer, one: Buffer, other: Buffer): Buffer | undefined {
  if ([common, one, other].some(isBinary)) return undefined;
  const base = linesOf(common);
  const [ours, theirs] = [editsOf(base, linesOf(one)), editsOf(base, linesOf(other))];
  if (!ours || !theirs) return undefined;

  const pieces: string[][] = [];
  let last: Edit | undefined;
  for (const edit of [...ours, ...theirs].sort((a, b) => a.from - b.from || a.to - b.to)) {
    if (last && edit.from === last.from && edit.to === last.to) {
      if (edit.lines.join('') === last.lines.join('')) continue;
      return undefined;
    }
    if (last && edit.from < last.to) return undefined;
    pieces.push(base.slice(last?.to ?? 0, edit.from), edit.lines);
    last = edit;
  }
  const merged = [...pieces, base.slice(last?.to ?? 0)].flat();
  // A line that used to end the file would run into the one that now follows it.
  if (merged.slice(0, -1).some((line) => !line.endsWith('\n'))) return undefined;
  return Buffer.from(merged.join(''), 'latin1');
}

function editsOf(base: string[], lines: string[]): Edit[] | undefined {
  const parts = diffArrays(base, lines, { timeout: PATIENCE_MS });
  if (!parts) return undefined;
  const edits: Edit[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    if (added || removed) {
      const edit = edits.at(-1)?.to === at ? (edits.pop() as Edit) : { from: at, to: at, lines: [] };
      edits.push(added ? { ...edit, lines: edit.lines.concat(value) } : { ...edit, to: at + value.length });
    }
    if (!added) at += value.length;
  }
  return edits;
}
