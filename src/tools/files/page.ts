import { toLf } from '../../editing/line-endings.ts';
import { clip } from '../../host/clip.ts';

export type PageRequest = {
  first: number;
  mostLines: number;
  mostCharacters: number;
  /** Goes on to the end to count the lines, even when the page is full. */
  countAll: boolean;
};

/** `total` is known when the text was read to its end. */
export type Page = { lines: string[]; first: number; last: number; total?: number; isEnd: boolean };

/** One page of lines from text of any size. It holds no more than the page and the two ends of the current line. */
export async function takePage(pieces: AsyncIterable<string> | Iterable<string>, request: PageRequest): Promise<Page> {
  const { first, mostLines, mostCharacters, countAll } = request;
  // One minified line must not crowd out the rest, unless it is all that was asked for.
  const longestLine = mostLines === 1 ? mostCharacters - 1 : Math.floor(mostCharacters / 4);
  const lines: string[] = [];
  let room = mostCharacters;
  let isFull = false;
  let total = 0;
  let line = '';
  let dropped = 0;
  let isOpen = false;

  const wanted = (): boolean => !isFull && total + 1 >= first;
  const extend = (text: string): void => {
    line += text;
    if (line.length <= 4 * longestLine) return;
    dropped += line.length - 4 * longestLine;
    line = line.slice(0, 2 * longestLine) + line.slice(-2 * longestLine);
  };
  const endLine = (): void => {
    if (wanted()) {
      const shown = clip(line.replace(/\r$/, ''), longestLine, dropped);
      room -= shown.length + 1;
      isFull = room < 0 || lines.length >= mostLines;
      if (!isFull) lines.push(shown);
      [line, dropped] = ['', 0];
    }
    total++;
  };
  const page = (): Page => ({ lines, first, last: first + lines.length - 1, isEnd: !isFull });

  for await (const piece of pieces) {
    const text: string = total === 0 && !isOpen ? toLf(piece.replace(/^\ufeff/, '')) : piece;
    for (let at = 0; at < text.length; ) {
      const lineBreak = text.indexOf('\n', at);
      isOpen = lineBreak < 0;
      const end = isOpen ? text.length : lineBreak;
      if (wanted()) extend(text.slice(at, end));
      if (!isOpen) endLine();
      if (isFull && !countAll) return page();
      at = end + 1;
    }
  }
  if (isOpen) endLine();
  return { ...page(), total };
}
