import type { ParseError } from 'jsonc-parser';
import type { Problem } from './problem.ts';

const LENIENT =
  /\.jsonc$|(^|[\\/])([jt]sconfig|deno|\.eslintrc|\.?devcontainer)[^\\/]*$|\.(vscode|zed|devstation)[\\/]/i;
const STRICT = /(^|[\\/])(package|composer)(-lock)?\.json$/i;

/** A comment is put there on purpose, by someone whose reader allows it. A trailing comma is mostly a slip. */
export async function jsonProblem(path: string, text: string): Promise<Problem | undefined> {
  try {
    JSON.parse(text);
    return undefined;
  } catch {
    const { parse, printParseErrorCode, stripComments } = await import('jsonc-parser');
    const isLenient = !STRICT.test(path) && (LENIENT.test(path) || stripComments(text, ' ') !== text);
    const errors: ParseError[] = [];
    parse(text, errors, { allowTrailingComma: isLenient, disallowComments: !isLenient, allowEmptyContent: true });
    const [first] = errors;
    if (!first) return undefined;
    const before = text.slice(0, first.offset).trimEnd();
    if (before.endsWith(',') && /[}\]]/.test(text[first.offset] ?? '')) {
      return { offset: before.length - 1, message: 'JSON allows no comma after the last entry' };
    }
    return {
      offset: first.offset,
      message: printParseErrorCode(first.error)
        .replace(/(?<=[a-z])[A-Z]/g, ' $&')
        .toLowerCase(),
    };
  }
}
