// Our tool calls in the protocol's terms.

import { resolve } from 'node:path';
import type { ToolCall, ToolCallContent, ToolKind } from '@agentclientprotocol/sdk';
import type { Workspace } from '../host/paths.ts';
import type { ToolResult } from '../journal/events.ts';
import { fenced } from '../terminal/fenced.ts';

export type NamedCall = { callId: string; tool: string; subject: string };

const KINDS = new Map<string, ToolKind>([
  ['read', 'read'],
  ['search', 'search'],
  ['edit', 'edit'],
  ['write', 'edit'],
  ['apply_patch', 'edit'],
  ['shell', 'execute'],
  ['check', 'execute'],
  ['web', 'fetch'],
  ['delegate', 'think'],
]);

export const textContent = (text: string): ToolCallContent => ({ type: 'content', content: { type: 'text', text } });

/** One for each hunk: the journal keeps no whole files. */
export function diffsOf(path: string, hunks: string): ToolCallContent[] {
  return hunks
    .split(/^(?=@@ -)/m)
    .filter(Boolean)
    .map((hunk) => {
      const [head = '', ...lines] = hunk.split('\n');
      const side = (sign: string): string =>
        lines.flatMap((line) => (line[0] === ' ' || line[0] === sign ? `${line.slice(1)}\n` : [])).join('');
      return { type: 'diff', path, oldText: head.startsWith('@@ -0,0 ') ? null : side('-'), newText: side('+') };
    });
}

export function describeCall({ callId, tool, subject }: NamedCall, input: unknown, { cwd }: Workspace): ToolCall {
  const kind = KINDS.get(tool) ?? 'other';
  const path = KINDS.has(tool) && (input as { path?: unknown } | undefined)?.path;
  return {
    toolCallId: callId,
    title: kind === 'execute' ? subject : `${tool} ${subject}`.trim(),
    kind,
    rawInput: input,
    locations: typeof path === 'string' ? [{ path: resolve(cwd, path) }] : undefined,
  };
}

export function contentOf({ text, changes = [], command, images = [] }: ToolResult, root: string): ToolCallContent[] {
  const diffs = changes.flatMap(({ path, diff = '' }) => diffsOf(resolve(root, path), diff));
  if (diffs.length > 0 && !command) return diffs;
  const pictures = images.map(
    ({ data, mediaType }): ToolCallContent => ({
      type: 'content',
      content: { type: 'image', data, mimeType: mediaType },
    }),
  );
  return [...(text ? [textContent(fenced(text))] : []), ...pictures, ...diffs];
}
