import { attempt } from '../host/attempt.ts';

// JSON.parse takes any depth, but writing the value out again recurses, and would fail every later request.
const DEEPEST = 256;

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function isShallow(value: unknown, room: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return room > 0 && Object.values(value).every((inner) => isShallow(inner, room - 1));
}

/** Undefined for text that is not JSON, or is nested too deeply to be sent on. */
export function parseJson(json: string): unknown {
  const value: unknown = attempt(() => JSON.parse(json));
  return isShallow(value, DEEPEST) ? value : undefined;
}

export function parseObject(json: string): Record<string, unknown> | undefined {
  const value = parseJson(json);
  return isObject(value) ? value : undefined;
}
