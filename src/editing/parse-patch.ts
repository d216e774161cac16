import { clip } from '../host/clip.ts';
import { UserError } from '../host/errors.ts';

/** `anchors` are the lines named after `@@`, outermost first. `before` and `after` both hold the context. */
export type Hunk = { anchors: string[]; before: string[]; after: string[]; atEnd?: boolean };

export type FilePatch =
  | { kind: 'add'; path: string; content: string }
  | { kind: 'delete'; path: string }
  | { kind: 'update'; path: string; moveTo?: string; hunks: Hunk[] };

// Each costs a pass over its file.
const MOST_HUNKS = 1000;
const MOST_ANCHORS = 8;
const HEADER = /^\*\*\* *(Add|Delete|Update) File:(.*)$/i;
const FORMAT =
  'The format is:\n*** Begin Patch\n*** Update File: path\n@@\n context\n-old\n+new\n' +
  '*** Add File: path\n+line\n*** Delete File: path\n*** End Patch';

function malformed(problem: string): UserError {
  return new UserError('patch', `Nothing was changed: ${problem}. ${FORMAT}`);
}

/** Reads the `*** Begin Patch` format. A fence or a heredoc around it is overlooked. */
export function parsePatch(input: string): FilePatch[] {
  const lines = input.split(/\r?\n/);
  const end = lines.findLastIndex((line) => /^\s*\*\*\* *End Patch\b/i.test(line));
  const sections: { kind: string; path: string; body: string[] }[] = [];
  for (const line of lines.slice(0, end < 0 ? undefined : end)) {
    const [, kind, path] = HEADER.exec(line) ?? [];
    if (kind) sections.push({ kind: kind.toLowerCase(), path: path?.trim() ?? '', body: [] });
    else if (!/^\*\*\* *(Begin|End) Patch\b/i.test(line)) sections.at(-1)?.body.push(line);
  }
  if (sections.length === 0) throw malformed('the patch names no file');
  // Without its last line the patch may have been cut short, and half of a change is worse than none.
  if (end < 0 || lines.slice(end).some((line) => HEADER.test(line))) {
    throw malformed('the patch does not end with "*** End Patch"');
  }

  const patches = sections.map(({ kind, path, body }): FilePatch => {
    if (!path) throw malformed('a "File:" line has no path');
    while (body.at(-1) === '') body.pop();
    if (kind === 'delete') return { kind, path };
    return kind === 'add' ? { kind, path, content: addedContent(path, body) } : parseUpdate(path, body);
  });
  const hunks = patches.flatMap((patch) => (patch.kind === 'update' ? patch.hunks : []));
  if (hunks.length > MOST_HUNKS) throw new UserError('patch', 'Nothing was changed: send at most 1,000 hunks at once.');
  return patches;
}

function addedContent(path: string, body: string[]): string {
  const stray = body.find((line) => line !== '' && !line.startsWith('+'));
  if (stray !== undefined) throw malformed(`in ${path}, the line "${clip(stray, 120)}" must start with "+"`);
  return body.map((line) => `${line.slice(1)}\n`).join('');
}

function parseUpdate(path: string, body: string[]): FilePatch {
  const moveTo = /^\*\*\* *Move to:(.*)$/i.exec(body[0] ?? '')?.[1]?.trim();
  if (moveTo === '') throw malformed('a "Move to:" line has no path');
  let hunk: Hunk = { anchors: [], before: [], after: [] };
  const hunks = [hunk];
  for (const line of body.slice(moveTo ? 1 : 0)) {
    const [sign = ' ', text] = [line[0], line.slice(1)];
    if (line.startsWith('@@')) {
      if (hunk.before.length + hunk.after.length > 0) {
        hunk = { anchors: [], before: [], after: [] };
        hunks.push(hunk);
      }
      // The line numbers of a unified diff are too often wrong to be of use.
      const anchor = line
        .replace(/^@@( -[\d,]+ \+[\d,]+ @@)?/, '')
        .replace(/@@$/, '')
        .trim();
      if (anchor && hunk.anchors.push(anchor) > MOST_ANCHORS) {
        throw malformed(`in ${path}, a hunk has more than ${MOST_ANCHORS} "@@" lines`);
      }
    } else if (/^\*\*\* *End of File/i.test(line)) hunk.atEnd = true;
    else if (' +-'.includes(sign)) {
      if (sign !== '+') hunk.before.push(text);
      if (sign !== '-') hunk.after.push(text);
    } else if (!line.startsWith('\\ No newline')) {
      throw malformed(`in ${path}, the line "${clip(line, 120)}" must start with a space, "-" or "+"`);
    }
  }
  if (!moveTo && !hunks.some(changesText)) throw malformed(`the update of ${path} changes no line`);
  return {
    kind: 'update',
    path,
    moveTo,
    hunks: hunks.filter(({ before, after }) => [...before, ...after].some(Boolean) || before.length !== after.length),
  };
}

export function changesText({ before, after }: Hunk): boolean {
  return before.length !== after.length || before.some((line, row) => line !== after[row]);
}
