import { definitionsOf } from '../syntax/definitions.ts';

const MOST_LINES = 60;
const PREAMBLE = /[ \t]*(\/[/*]|\*|#[ [!]|@|template\b)/y;

/** `first` and `last` are lines, counted from 1. `name` is what the chunk defines. */
type Chunk = { first: number; last: number; text: string; name?: string };

/** A chunk runs from one definition, with the comments above it, to the next. Long stretches are cut by length. */
export function chunksOf(path: string, text: string): Chunk[] {
  const chunks: Chunk[] = [];
  let at = 0;
  let line = 0;
  const takeUntil = (end: number, name: string | undefined): void => {
    for (; at < end; name = undefined) {
      const [start, first] = [at, line + 1];
      for (; at < end && line - first < MOST_LINES - 1; line++) at = text.indexOf('\n', at) + 1 || text.length;
      chunks.push({ first, last: line, text: text.slice(start, at), name });
    }
  };
  let previous: { name?: string; offset: number } = { offset: -1 };
  for (const definition of definitionsOf(path, text)) {
    takeUntil(preambleStart(text, definition.offset, previous.offset), previous.name);
    previous = definition;
  }
  takeUntil(text.length, previous.name);
  return chunks;
}

/** Goes up over comments and annotations, but never so far that the definition would fall out of its own chunk. */
function preambleStart(text: string, offset: number, floor: number): number {
  let start = offset;
  for (let lines = 1; start > 1 && lines < MOST_LINES; lines++) {
    const above = text.lastIndexOf('\n', start - 2) + 1;
    PREAMBLE.lastIndex = above;
    if (above <= floor || !PREAMBLE.test(text)) break;
    start = above;
  }
  return start;
}
