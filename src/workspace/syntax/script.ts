import type { ParseError, ParserPlugin } from '@babel/parser';
import type { Problem } from './problem.ts';

const IMPORTS = /^(?:import|export(?= *[*{]))\b(?:[\w$\s,*]|\{[\w$\s,]*\}){0,2000}?(?:['"][^'"\n]*['"]|(?<=\});)/gm;
const PROPOSALS: ParserPlugin[] = [
  'decorators',
  'decoratorAutoAccessors',
  'deferredImportEvaluation',
  'sourcePhaseImports',
  'exportDefaultFrom',
  'deprecatedImportAssert',
];
const OPTIONS = { sourceType: 'unambiguous', attachComment: false, allowAwaitOutsideFunction: true } as const;
// The parser can read on after many complaints, and most of those depend on the dialect. These are wrong in all.
const ALWAYS_WRONG =
  /^(MissingSemicolon|Unterminated|Unexpected(Token$|Keyword)|MissingClosingTag|UnwrappedAdjacent|ElementAfterRest|InvalidLhs$|NoCatchOrFinally|UnexpectedImportExport)/;

const compile = async function* (): AsyncGenerator {}.constructor;

/**
 * Node's own parser costs nothing to load, and clears most JavaScript. It compiles the text as a function that is
 * never called. `yield` stands in for imports and exports because it, too, is an error inside an inner function.
 */
function nodeAccepts(text: string): boolean {
  const body = text
    .replace(/^#!/, '//')
    .replace(IMPORTS, 'yield;')
    .replace(/^export (default )?/gm, 'yield;');
  try {
    compile(`'use strict';${body}`);
    return true;
  } catch {
    return false;
  }
}

export async function scriptProblem(path: string, text: string, isTypeScript: boolean): Promise<Problem | undefined> {
  if (!isTypeScript && nodeAccepts(text)) return undefined;
  const { parse } = (await import('@babel/parser')).default;
  const isWrong = ({ reasonCode }: ParseError): boolean =>
    ALWAYS_WRONG.test(reasonCode) || (!isTypeScript && reasonCode === 'VarRedeclaration');
  // Reading on after a complaint is slow where there are thousands, so it is done only when the first is harmless.
  const attempt = (plugins: ParserPlugin[], errorRecovery = false): ParseError | undefined => {
    try {
      return parse(text, { ...OPTIONS, errorRecovery, plugins }).errors?.find(isWrong);
    } catch (thrown) {
      if (!(thrown instanceof SyntaxError)) throw thrown;
      const error = thrown as ParseError;
      return errorRecovery || isWrong(error) ? error : attempt(plugins, true);
    }
  };
  const dialect: ParserPlugin[] = isTypeScript ? ['typescript'] : /@(no)?flow\b/.test(text) ? ['flow'] : [];
  if (!isTypeScript || /x$/i.test(path)) dialect.push('jsx');
  const error = attempt([...dialect, ...PROPOSALS]);
  if (!error || /^Missing\w*Plugin/.test(error.reasonCode)) return undefined;
  // The two generations of decorators cannot be parsed together.
  if (/^\s*@/m.test(text) && !attempt([...dialect, 'decorators-legacy'])) return undefined;
  const message = error.message
    .replace(/\.? \(\d+:\d+\)$/, '')
    .replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase());
  return { offset: error.loc.index, message };
}
