import { isUtf8 } from 'node:buffer';
import { isAbsolute } from 'node:path';
import { deflateSync } from 'node:zlib';
import { formatPatch, type StructuredPatchHunk, structuredPatch } from 'diff';
import { decodeText } from '../../host/text.ts';
import { ABSENT, blobOf, type Change, type Content, chainsOf } from './content.ts';
import { isBinary } from './merge.ts';
import type { Problem } from './plan.ts';
import { revertChain } from './revert.ts';
import type { Store } from './store.ts';

const PATIENCE_MS = 2_000;
const NO_BLOB = '0'.repeat(40);
const BASE85 = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
const BYTES_A_LINE = 52;

/** For `git apply`, exact and always valid UTF-8; or for a person, with every text decoded and binary data left out. */
type Audience = 'git' | 'person';
export type Patch = { text: string; omitted: { path: string; cause: Problem['cause'] | 'outside' }[] };

type Side = { bytes: Buffer; blob: string; mode?: string };

export async function patchOf(store: Store, changes: Change[], audience: Audience): Promise<Patch> {
  const patch: Patch = { text: '', omitted: [] };
  for (const [path, chain] of chainsOf(changes)) {
    for (const change of agentsPart(store, chain).flatMap(splitByKind)) {
      const [before, after] = [sideOf(store, change.before), sideOf(store, change.after)];
      if (typeof before === 'string') patch.omitted.push({ path, cause: before });
      else if (typeof after === 'string') patch.omitted.push({ path, cause: after });
      else if (before.blob === after.blob && before.mode === after.mode) continue;
      else if (isAbsolute(path) && audience === 'git') patch.omitted.push({ path, cause: 'outside' });
      else patch.text += await filePatch(path.replace(/^\//, ''), before, after, audience);
    }
  }
  return patch;
}

/** One change in place of several, with the user's edits in between on both of its sides, if they can be told apart. */
function agentsPart(store: Store, chain: Change[]): Change[] {
  const last = chain.at(-1);
  if (!last || chain.length === 1) return chain;
  const start = revertChain(store, chain, last.after);
  return start.outcome === 'reverted' ? [{ ...last, before: start.content }] : chain;
}

/** In a patch, a file that becomes a link is a deletion and an addition. */
function splitByKind(change: Change): Change[] {
  const { before, after } = change;
  if (before.kind === after.kind || !blobOf(before) || !blobOf(after)) return [change];
  return [
    { ...change, after: ABSENT },
    { ...change, before: ABSENT },
  ];
}

function sideOf(store: Store, content: Content): Side | Problem['cause'] {
  if (content.kind === 'unsaved') return content.reason;
  if (content.kind === 'absent' || content.kind === 'folder') return { bytes: Buffer.alloc(0), blob: NO_BLOB };
  const bytes = store.read(content.blob);
  const mode = content.kind === 'link' ? '120000' : content.mode & 0o100 ? '100755' : '100644';
  return bytes ? { bytes, blob: content.blob, mode } : 'missing';
}

async function filePatch(path: string, before: Side, after: Side, audience: Audience): Promise<string> {
  const hunks = await textHunks(before.bytes, after.bytes, audience);
  const text = formatPatch({
    isGit: true,
    oldFileName: before.mode ? `a/${path}` : '/dev/null',
    newFileName: after.mode ? `b/${path}` : '/dev/null',
    oldHeader: undefined,
    newHeader: undefined,
    isCreate: !before.mode,
    isDelete: !after.mode,
    ...(before.mode !== after.mode && { oldMode: before.mode, newMode: after.mode }),
    hunks: hunks ?? [],
  });
  if (hunks || before.blob === after.blob) return text;
  if (audience === 'person')
    return `${text}Binary or wholly rewritten: ${before.bytes.length} to ${after.bytes.length} bytes\n`;
  return `${text}index ${before.blob}..${after.blob}\nGIT binary patch\n${literal(after.bytes)}${literal(before.bytes)}`;
}

/** Undefined when the contents cannot be shown as lines, or not in good time. */
async function textHunks(
  before: Buffer,
  after: Buffer,
  audience: Audience,
): Promise<StructuredPatchHunk[] | undefined> {
  if ([before, after].some((bytes) => isBinary(bytes) || (audience === 'git' && !isUtf8(bytes)))) return undefined;
  const decode = (bytes: Buffer): string | Promise<string> => (isUtf8(bytes) ? bytes.toString() : decodeText(bytes));
  const options = { context: 3, timeout: PATIENCE_MS };
  return structuredPatch('', '', await decode(before), await decode(after), '', '', options)?.hunks;
}

/** Git's form for binary data: deflated, then base 85, each line led by a letter that gives its length. */
function literal(bytes: Buffer): string {
  const packed = deflateSync(bytes);
  const lines = [`literal ${bytes.length}`];
  for (let at = 0; at < packed.length; at += BYTES_A_LINE) {
    const length = Math.min(BYTES_A_LINE, packed.length - at);
    const padded = Buffer.concat([packed.subarray(at, at + length)], Math.ceil(length / 4) * 4);
    const digits = [BASE85[9 + length]];
    for (let word = 0; word < length; word += 4) {
      const value = padded.readUInt32BE(word);
      for (let place = 85 ** 4; place >= 1; place /= 85) digits.push(BASE85[Math.floor(value / place) % 85]);
    }
    lines.push(digits.join(''));
  }
  return `${lines.join('\n')}\n\n`;
}
