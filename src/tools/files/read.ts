import { readdirSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { detectCodec } from '../../editing/encoding.ts';
import { toLf } from '../../editing/line-endings.ts';
import { UserError } from '../../host/errors.ts';
import type { Workspace } from '../../host/paths.ts';
import type { ToolResult } from '../../journal/events.ts';
import { plural } from '../../terminal/format.ts';
import type { PreparedCall, ToolContext } from '../tool.ts';
import { type Page, type PageRequest, takePage } from './page.ts';
import { afterReading, fingerprint } from './seen.ts';
import { inspect, locate, missing, type Target } from './target.ts';

/** A file up to this size is read at once. A larger one passes through in pieces. */
const WHOLE_FILE = 8 * 2 ** 20;
const PIECE = 64 * 1024;
const IMAGE_MARK = /^(\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a.{0,8}[\0\x80-\xff]|RIFF.{4}WEBP)/s;

type ReadRequest = { offset?: number; limit?: number; outputLimit: number; seen?: string; signal?: AbortSignal };

export function prepareRead(
  { path, offset, limit }: { path: string; offset?: number; limit?: number },
  { workspace, conversation, outputLimit }: ToolContext,
): PreparedCall {
  const target = locate(workspace, path || '.');
  return {
    subject: target.name,
    effects: [{ kind: 'read', path: target.path }],
    run: ({ signal }) =>
      readTarget(workspace, target, { offset, limit, outputLimit, signal, seen: conversation.seen.get(target.path) }),
  };
}

export async function readTarget(workspace: Workspace, target: Target, request: ReadRequest): Promise<ToolResult> {
  const stats = inspect(target);
  if (!stats) throw await missing(workspace, target);
  if (stats.isDirectory()) return readFolder(target, request);

  const file = await open(target.path);
  try {
    // Files under /proc report a size of zero, hence the spare piece.
    const room = Buffer.allocUnsafe((stats.size > WHOLE_FILE ? 0 : stats.size) + PIECE);
    const head = room.subarray(0, (await file.read(room, 0, room.length, 0)).bytesRead);
    const isWhole = head.length < room.length;
    const seen = isWhole ? { [target.path]: fingerprint(head) } : undefined;
    const size = Math.max(stats.size, head.length);
    if (IMAGE_MARK.test(head.toString('latin1', 0, 16))) {
      return { ...(await import('./image.ts')).readImage(target.name, head, size), seen };
    }
    const codec = await detectCodec(isWhole ? head : head.subarray(0, head.lastIndexOf('\n') + 1 || undefined));
    if (!codec) {
      const text = `${target.name} is a binary file of ${size} bytes. Use a shell command to look into it.`;
      return { text, summary: 'binary file', seen };
    }

    const pieces = async function* (): AsyncGenerator<string> {
      const decoder = codec.stream();
      if (isWhole) return yield codec.decode(head);
      for (let at = 0; at < size; at += room.length) {
        request.signal?.throwIfAborted();
        yield decoder.write(room.subarray(0, (await file.read(room, 0, room.length, at)).bytesRead));
      }
    };
    const isFirstLook = isWhole && request.offset === undefined && !request.limit;
    const outline = isFirstLook
      ? await outlineIfLarge(target, () => toLf(codec.decode(head).replace(/^\ufeff/, '')), size, request.outputLimit)
      : '';
    const page = await pageOf(pieces, { ...request, outputLimit: request.outputLimit - outline.length }, isWhole);
    const result = present(
      page,
      'line',
      target.name,
      codec.name === 'UTF-8' ? '' : `Stored as ${codec.name}; edits keep that.`,
    );
    result.text += outline;
    return isWhole ? { ...result, seen: { [target.path]: afterReading(request.seen, head, page) } } : result;
  } finally {
    await file.close();
  }
}

/** Paging through such a file would fill the context, so a part of its first page goes to a map of the rest. */
async function outlineIfLarge(
  { path }: Target,
  text: () => string,
  size: number,
  outputLimit: number,
): Promise<string> {
  if (size <= 2 * outputLimit) return '';
  const outline = (await import('../../workspace/syntax/outline.ts')).outlineOf(path, text(), outputLimit / 3);
  return outline && `\n${outline}`;
}

async function readFolder({ path, name }: Target, request: ReadRequest): Promise<ToolResult> {
  const entries = readdirSync(path, { withFileTypes: true }).map(
    (entry) => entry.name + (entry.isDirectory() ? '/' : ''),
  );
  return present(await pageOf(() => [entries.sort().join('\n')], request, true), 'item', name, '');
}

/** A negative offset counts from the end, which is how one reads a log. */
async function pageOf(
  pieces: () => AsyncIterable<string> | Iterable<string>,
  { offset = 1, limit = 0, outputLimit }: ReadRequest,
  countAll: boolean,
): Promise<Page> {
  const request: PageRequest = {
    first: Math.max(1, Math.trunc(offset)),
    mostLines: limit >= 1 ? Math.trunc(limit) : Number.POSITIVE_INFINITY,
    mostCharacters: Math.max(200, outputLimit - 150),
    countAll,
  };
  if (offset <= -1) {
    const { total = 0 } = await takePage(pieces(), { ...request, first: Number.POSITIVE_INFINITY });
    request.first = Math.max(1, total + 1 + Math.trunc(offset));
  }
  return takePage(pieces(), request);
}

/** Lines carry no numbers: they would cost tokens, and small models copy them into their edits. */
function present({ lines, first, last, total, isEnd }: Page, unit: string, name: string, remark: string): ToolResult {
  if (total === 0) return { text: `[${name} is empty.]`, summary: 'empty' };
  const units = plural(total ?? 0, unit);
  if (lines.length === 0) throw new UserError('arguments', `${name} has only ${units}. Use a smaller offset.`);
  const isAll = first === 1 && isEnd;
  const range = `${unit}s ${first}-${last}${total ? ` of ${total}` : ''}`;
  const notes = [isAll ? '' : `Showing ${range}.`, isEnd ? '' : `Read on with offset=${last + 1}.`, remark].filter(
    Boolean,
  );
  return {
    text: lines.join('\n') + (notes.length ? `\n\n[${notes.join(' ')}]` : ''),
    summary: isAll ? units : range,
  };
}
