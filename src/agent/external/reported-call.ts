// A tool call as the agent reports it, read in our terms. All of it is the agent's own word.

import type { ToolCallUpdate, ToolKind } from '@agentclientprotocol/sdk';
import { hunksOf } from '../../editing/hunks.ts';
import { clip } from '../../host/clip.ts';
import { displayPath, type Workspace } from '../../host/paths.ts';
import { realPath } from '../../host/real-path.ts';
import { shellQuote } from '../../host/shell-quote.ts';
import type { ToolResult } from '../../journal/events.ts';
import type { Effect } from '../../policy/effects.ts';
import { isPrivateHost } from '../../tools/web/address.ts';

const TOOLS: Partial<Record<ToolKind, string>> = { execute: 'shell', fetch: 'web', other: 'tool', switch_mode: 'mode' };
const WRITING: (ToolKind | null | undefined)[] = ['edit', 'delete', 'move'];
const READING: (ToolKind | null | undefined)[] = ['read', 'search', 'fetch', 'switch_mode'];
const PATH_FIELDS = ['path', 'file_path', 'filePath', 'filepath'];
const LONGEST_OUTPUT = 20_000;

function field(from: unknown, ...names: string[]): unknown {
  return names.map((name) => (from as Record<string, unknown> | undefined)?.[name]).find((value) => value != null);
}

const quoted = (word: string): string => (/^[\w./=:-]+$/.test(word) ? word : shellQuote(word));

function commandOf({ kind, rawInput }: ToolCallUpdate): string | undefined {
  const command = kind === 'execute' ? field(rawInput, 'command', 'cmd') : undefined;
  if (Array.isArray(command)) return command.map((word) => quoted(String(word))).join(' ');
  return typeof command === 'string' ? command : undefined;
}

function urlOf({ kind, rawInput }: ToolCallUpdate): string | undefined {
  const url = field(rawInput, 'url');
  return kind === 'fetch' && typeof url === 'string' && URL.canParse(url) ? url : undefined;
}

function pathsOf({ locations, content, rawInput }: ToolCallUpdate, { cwd }: Workspace): string[] {
  const named = [...(locations ?? []), ...(content ?? []), rawInput].map((each) => field(each, ...PATH_FIELDS));
  return [...new Set(named.flatMap((path) => (path && typeof path === 'string' ? realPath(cwd, path) : [])))];
}

export const toolOf = ({ kind }: ToolCallUpdate): string => TOOLS[kind ?? 'other'] ?? String(kind);

/** The thing that is judged, in preference to the agent's title for it. */
export function subjectOf(call: ToolCallUpdate, workspace: Workspace): string {
  const isOnFiles = call.kind === 'read' || WRITING.includes(call.kind);
  const files = isOnFiles ? pathsOf(call, workspace).map((path) => displayPath(workspace, path)) : [];
  return commandOf(call) ?? urlOf(call) ?? (files.join(', ') || call.title || '');
}

export function effectsOf(call: ToolCallUpdate, workspace: Workspace): Effect[] {
  const [command, url, paths] = [commandOf(call), urlOf(call), pathsOf(call, workspace)];
  const on = (kind: 'read' | 'write'): Effect[] => paths.map((path) => ({ kind, path }));
  if (command) {
    const folder = field(call.rawInput, 'cwd', 'workdir');
    return [{ kind: 'command', command, cwd: realPath(workspace.cwd, typeof folder === 'string' ? folder : '.') }];
  }
  if (url) return [{ kind: 'fetch', url, named: false, isPrivate: isPrivateHost(new URL(url)) }];
  if (paths.length > 0 && WRITING.includes(call.kind)) return [...on('write'), ...on('read')];
  if (paths.length > 0 && (call.kind === 'read' || call.kind === 'search')) return on('read');
  return [{ kind: 'unknown' }, ...on('read')];
}

/** Undefined for a call that could change any file. */
export function writtenPathsOf(call: ToolCallUpdate, workspace: Workspace): string[] | undefined {
  if (READING.includes(call.kind)) return [];
  // A move may name only one of its ends.
  const paths = call.kind === 'edit' || call.kind === 'delete' ? pathsOf(call, workspace) : [];
  return paths.length > 0 ? paths.map((path) => displayPath(workspace, path)) : undefined;
}

/** Agents often report only the replaced piece of a file, which ends mid-line. */
const asLines = (text: string): string => (text && !text.endsWith('\n') ? `${text}\n` : text);

export function changesOf({ content }: ToolCallUpdate, workspace: Workspace): NonNullable<ToolResult['changes']> {
  return (content ?? []).flatMap((part) => {
    if (part.type !== 'diff') return [];
    const path = displayPath(workspace, realPath(workspace.cwd, part.path));
    return {
      path,
      change: part.oldText == null ? 'added' : 'modified',
      ...hunksOf(asLines(part.oldText ?? ''), asLines(part.newText)),
    };
  });
}

export function resultOf(call: ToolCallUpdate, workspace: Workspace): ToolResult {
  const texts = (call.content ?? []).flatMap((part) =>
    part.type === 'content' && part.content.type === 'text' ? part.content.text : [],
  );
  const text = clip(texts.join('\n'), LONGEST_OUTPUT);
  const isError = call.status === 'failed';
  const command = commandOf(call);
  if (!command) return isError ? { text, isError } : { text, changes: changesOf(call, workspace) };
  // The protocol has no exit code, and "completed" does not mean that the command passed.
  const code = field(call.rawOutput, 'exitCode', 'exit_code') ?? field(field(call.rawOutput, 'metadata'), 'exit');
  return typeof code === 'number' ? { text, isError, command: { command, exitCode: code } } : { text, isError };
}
