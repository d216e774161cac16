/** Markdown in pieces that add up to the whole. A fenced block also has its `tag` and the `code` between the fences. */
type Piece = { text: string; fence?: { tag: string; code: string } };

const FENCE = /^[ \t>]*(?:[-*+] +|\d+\. +)?(`{3,}(?=[^`]*$)|~{3,})(.*)/;

export function splitAtFences(markdown: string): Piece[] {
  const pieces: Piece[] = [];
  let open: { marks: string; piece: Required<Piece> } | undefined;
  for (const line of markdown.split(/(?<=\n)/)) {
    const [, marks = '', tag = ''] = FENCE.exec(line) ?? [];
    const last = pieces.at(-1);
    if (open) {
      open.piece.text += line;
      if (marks.startsWith(open.marks) && !tag.trim()) open = undefined;
      else open.piece.fence.code += line;
    } else if (marks) {
      open = { marks, piece: { text: line, fence: { tag: tag.trim(), code: '' } } };
      pieces.push(open.piece);
    } else if (last && !last.fence) last.text += line;
    else pieces.push({ text: line });
  }
  return pieces;
}
