import { toJsonSchema } from '@valibot/to-json-schema';
import * as v from 'valibot';
import { UserError } from '../host/errors.ts';
import type { Workspace } from '../host/paths.ts';
import type { Settings } from '../host/settings-schema.ts';
import type { Shell } from '../host/shell.ts';
import type { Conversation } from '../journal/conversation.ts';
import type { Mode, ToolResult } from '../journal/events.ts';
import type { ToolSpec } from '../journal/messages.ts';
import type { Effect, Need } from '../policy/effects.ts';

export type ToolContext = {
  workspace: Workspace;
  settings: Settings;
  conversation: Readonly<Conversation>;
  /** The conversation's shell, started on first use. */
  shell(): Promise<Shell>;
  /** Runs a read-only helper with a fresh context. */
  delegate(task: string, signal: AbortSignal, onProgress: (text: string) => void): Promise<ToolResult>;
  /** The most characters that one result should hold; lower for a small context window. */
  outputLimit: number;
};

export type RunContext = {
  signal: AbortSignal;
  mode: Mode;
  /** From the verdict that let this call run. */
  needs: Need[];
  /** Live output for the screen. */
  onOutput(text: string): void;
  /** Passes effects found on the way, such as a redirect, through the gate. Throws when they are not allowed. */
  authorize(subject: string, effects: Effect[]): Promise<void>;
};

/** A call that has been checked and has changed nothing yet. */
export type PreparedCall = {
  /** The whole command, path or pattern. */
  subject: string;
  effects: Effect[];
  /** What an approval shows, as unified hunks. */
  diff?: string;
  run(context: RunContext): Promise<ToolResult>;
};

/** A thrown UserError becomes the result that the model reads. */
export type Tool = {
  spec: ToolSpec;
  /** Changes nothing, so neighbouring calls of this kind run side by side. */
  parallel?: boolean;
  prepare(args: Record<string, unknown>, context: ToolContext): Promise<PreparedCall>;
};

type Definition<Schema extends v.GenericSchema> = {
  name: string;
  description: string;
  schema: Schema;
  parallel?: boolean;
  prepare(args: v.InferOutput<Schema>, context: ToolContext): Promise<PreparedCall>;
};

/** Small models quote numbers, switches and lists, and some know `path` as `file_path`. */
function forgiving(args: Record<string, unknown>, properties: Record<string, unknown>): Record<string, unknown> {
  const entries = Object.entries(args).map(([name, value]) => {
    const key = name === 'file_path' && !('path' in args) ? 'path' : name;
    const isQuoted = typeof value === 'string' && (properties[key] as { type?: string } | undefined)?.type !== 'string';
    try {
      return [key, isQuoted ? JSON.parse(value) : value];
    } catch {
      return [key, value];
    }
  });
  return Object.fromEntries(entries);
}

/** Tool files load before the first request, so they import their engines inside `prepare`. */
export function defineTool<Schema extends v.GenericSchema>(definition: Definition<Schema>): Tool {
  const { name, description, schema, parallel } = definition;
  const { $schema, ...parameters } = toJsonSchema(schema, { typeMode: 'input', errorMode: 'ignore' });
  return {
    spec: { name, description, parameters },
    parallel,
    prepare(args, context) {
      const parsed = v.safeParse(schema, forgiving(args, parameters.properties ?? {}));
      if (parsed.success) return definition.prepare(parsed.output, context);
      const problems = parsed.issues.map((issue) => {
        const field = v.getDotPath(issue) ?? 'the arguments';
        return issue.input === undefined ? `${field} is missing` : `${field} must be ${issue.expected ?? issue.type}`;
      });
      const fields = Object.keys(parameters.properties ?? {}).join(', ');
      throw new UserError('arguments', `Not run: ${problems.join('; ')}. ${name} takes: ${fields}.`);
    },
  };
}
