import { UserError } from '../host/errors.ts';
import type { ToolCall } from '../journal/messages.ts';

function parse(text: string): unknown {
  try {
    return JSON.parse(text.trim() || '{}');
  } catch (error) {
    // Never repaired: a cut-off `rm -r build/tm` would become a valid call.
    throw new UserError(
      'arguments',
      `Not run: the arguments are not valid JSON (${(error as Error).message}). Send the call again.`,
    );
  }
}

/** A call's arguments as an object, without the nulls that some models send for what they leave out. */
export function argumentsOf(call: ToolCall): Record<string, unknown> {
  if (call.truncated) {
    throw new UserError('arguments', 'Not run: the output limit cut this call off. Send it again in smaller parts.');
  }
  const parsed = parse(call.arguments);
  // Some servers encode the object twice.
  const value = typeof parsed === 'string' ? parse(parsed) : parsed;
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new UserError('arguments', 'Not run: the arguments must be one JSON object.');
  }
  if (call.name.startsWith('mcp__')) return value as Record<string, unknown>;
  return Object.fromEntries(Object.entries(value).filter(([, each]) => each !== null));
}

/** Something to show for a call that never got as far as having a subject. */
export function roughSubject(call: ToolCall): string {
  return /"(?:command|path|pattern|url)"\s*:\s*"((?:[^"\\]|\\.){1,200})/.exec(call.arguments)?.[1] ?? '';
}
