// Real frontmatter is often not valid YAML, as in `description: Use when: x`. So each field is read on its own.
import { UserError } from '../../host/errors.ts';

/** `fields` maps a name, in lower case and with hyphens, to all that follows its colon. */
type Document = { fields: Map<string, string>; body: string };

const FIELD = /^["']?([A-Za-z][\w-]*)["']?[ \t]*:/gm;

export function splitFrontmatter(text: string): Document {
  const [opening] = /^\s*---[ \t]*\n/.exec(text) ?? [];
  const rest = text.slice(opening?.length);
  const closing = opening && /^(?:---|\.\.\.)[ \t]*$/m.exec(rest);
  if (!closing) {
    if (opening && rest.search(FIELD) === 0) throw new UserError('file', 'its frontmatter has no closing --- line.');
    return { fields: new Map(), body: text.trim() };
  }
  const head = rest.slice(0, closing.index);
  const indent = /^[ \t]*(?=[^\s#])/m.exec(head)?.[0] ?? '';
  const lines = head.split('\n').map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
  const [, ...parts] = lines
    .filter((line) => !line.startsWith('#'))
    .join('\n')
    .split(FIELD);
  const fields = new Map<string, string>();
  for (let at = 0; at < parts.length; at += 2) {
    fields.set((parts[at] ?? '').toLowerCase().replaceAll('_', '-'), parts[at + 1] ?? '');
  }
  return { fields, body: rest.slice(closing.index + closing[0].length).trim() };
}

export const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** One text, or several for a YAML list. The YAML parser is loaded only for lists and escapes. */
export async function valuesOf(source = ''): Promise<string[]> {
  const text = oneLine(source);
  const [, double, single] = /^(?:"([^"\\]*)"|'([^']*)')$/.exec(text) ?? [];
  if (!/^["'[-]/.test(text) || (double ?? single) !== undefined) {
    return [double ?? single ?? text.replace(/^[|>][+\d-]{0,2}( |$)/, '')].filter(Boolean);
  }
  const { load, FAILSAFE_SCHEMA } = await import('js-yaml');
  try {
    const { value } = load(`value: ${source}`, { schema: FAILSAFE_SCHEMA }) as { value: unknown };
    return [value].flat().flatMap((item) => (typeof item === 'string' ? oneLine(item) : []));
  } catch {
    return [text];
  }
}

export function switchOf(source: string | undefined): boolean | undefined {
  if (/^\s*["']?(true|yes|on|1)\b/i.test(source ?? '')) return true;
  return /^\s*["']?(false|no|off|0)\b/i.test(source ?? '') ? false : undefined;
}
