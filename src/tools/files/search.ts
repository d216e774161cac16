import { closeSync, openSync, readSync } from 'node:fs';
import { detectCodec } from '../../editing/encoding.ts';
import { clip } from '../../host/clip.ts';
import { UserError } from '../../host/errors.ts';
import { maskOutput } from '../../host/secrets.ts';
import type { ToolResult } from '../../journal/events.ts';
import type { PreparedCall, ToolContext } from '../tool.ts';
import { type Hit, MOST_PER_FILE, type Scan, type Scope, scan, WIDEST_LINE } from './scan.ts';
import { inspect, locate, missing, nameOf } from './target.ts';
import { withheldFrom } from './withheld.ts';

const PATIENCE_MS = 30_000;
const MOST_SHOWN = 200;

type Found = Scan & { note?: string };

export function prepareSearch(
  args: { pattern?: string; glob?: string; path?: string },
  context: ToolContext,
): PreparedCall {
  // `*.js` is no regular expression, and can only be meant as a glob.
  const isGlob = !args.glob && /^\*+[./]\S*$/.test(args.pattern ?? '');
  const { pattern, glob } = isGlob ? { pattern: undefined, glob: args.pattern } : args;
  const asked = [pattern, glob].join('');
  if (asked.length > 8_000 || asked.includes('\0')) {
    throw new UserError(
      'arguments',
      'pattern and glob must be text of at most 8,000 characters. Search for a part of it.',
    );
  }
  const target = locate(context.workspace, args.path || '.');
  return {
    subject: [pattern, glob, target.name === '.' ? '' : target.name].filter(Boolean).join(' in ') || '.',
    effects: [{ kind: 'read', path: target.path }],
    async run({ signal }) {
      const stats = inspect(target);
      if (!stats) throw await missing(context.workspace, target);
      const timeout = AbortSignal.timeout(PATIENCE_MS);
      const scope = {
        path: target.path,
        isFile: stats.isFile(),
        glob,
        signal: AbortSignal.any([signal, timeout]),
        isWithheld: withheldFrom(target.path, context),
      };
      const found: Found = pattern ? await findLines(scope, pattern) : await scan(scope);
      signal.throwIfAborted();
      if (found.complaint && !found.hits.length) throw new UserError('search', clip(found.complaint, 600));
      if (timeout.aborted) found.note = `The search was stopped after ${PATIENCE_MS / 1000} s.`;
      return present(found, Boolean(pattern), context);
    },
  };
}

async function findLines(scope: Scope, pattern: string): Promise<Found> {
  const matching = [`--regexp=${pattern}`, ...(/\n|\\n/.test(pattern) ? ['--multiline'] : [])];
  const found = await scan(scope, matching);
  if (found.hits.length || found.isCut) return found;
  if (found.complaint) {
    const cause = /^error: (.*)/m.exec(found.complaint)?.[1] ?? 'it does not compile';
    const note = `The pattern is not a valid regular expression (${cause}), so it was taken as plain text.`;
    return { ...(await scan(scope, [...matching, '--fixed-strings'])), note };
  }
  // ripgrep takes a file without a byte-order mark for UTF-8.
  const legacy = /[\xa0-\xff]/.test(pattern) ? await scan(scope, [...matching, '--encoding=latin1']) : found;
  if (legacy.hits.length) return legacy;
  const caseless = await scan(scope, [...matching, '--ignore-case']);
  return caseless.hits.length ? { ...caseless, note: 'These match only when letter case is ignored.' } : found;
}

async function present({ hits, isCut, note }: Found, hasLines: boolean, context: ToolContext): Promise<ToolResult> {
  const entries: string[] = [];
  let room = context.outputLimit - 300;
  for (const [index, hit] of hits.slice(0, MOST_SHOWN).entries()) {
    const heading = hit.path === hits[index - 1]?.path ? [] : [nameOf(context.workspace, hit.path)];
    const entry = [...heading, ...(hasLines ? [await lineOf(hit)] : [])].join('\n');
    room -= entry.length + 1;
    if (room < 0) break;
    entries.push(entry);
  }
  const isPartial = isCut || hits.some(({ path }, index) => path === hits[index + MOST_PER_FILE - 1]?.path);
  const [one, many] = hasLines ? ['match', 'matches'] : ['file', 'files'];
  const summary = `${hits.length || 'no'}${isPartial && hits.length ? '+' : ''} ${hits.length === 1 ? one : many}`;
  const notes = [
    hits.length ? '' : `No ${many}. Ignored files and credential files are left out unless path names them.`,
    isPartial || entries.length < hits.length ? `Showing ${entries.length} of ${summary}. Narrow the search.` : '',
    note,
  ].filter(Boolean);
  return { text: [...entries, ...(notes.length ? [`[${notes.join(' ')}]`] : [])].join('\n'), summary };
}

/** `12:text`. ripgrep leaves a long line out, so the part around the match is fetched from the file. */
async function lineOf({ path, line }: Hit): Promise<string> {
  const [prefix = '', number, column, offset] = /^(\d+):(\d+):(\d+):/.exec(line.toString('latin1', 0, 64)) ?? [];
  const bytes = line.subarray(prefix.length);
  const text = ((await detectCodec(bytes))?.decode(bytes) ?? bytes.toString()).replace(/\r$/, '').toWellFormed();
  if (!text.startsWith('[Omitted long ')) return `${number}:${text}`;

  const match = Number(offset) + Number(column) - 1;
  const start = Math.max(Number(offset), match - 4 * WIDEST_LINE);
  const room = Buffer.alloc(8 * WIDEST_LINE);
  const file = openSync(path, 'r');
  const around = room.subarray(0, readSync(file, room, 0, room.length, start));
  closeSync(file);
  // The offsets of a UTF-16 file count the converted text.
  if (around.includes(0)) return `${number}:${text}`;
  // Keys are masked before the cut, which could split one.
  const [masked = ''] = maskOutput(around.toString()).split(/\r?\n/);
  const from = Math.max(0, maskOutput(around.toString('utf8', 0, match - start)).length - WIDEST_LINE / 3);
  return `${number}:${from ? '…' : ''}${masked.slice(from, from + WIDEST_LINE).toWellFormed()}…`;
}
