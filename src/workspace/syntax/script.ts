import { compileFunction } from 'node:vm';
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
// The parser can read on after many complaints, and most of those depend on the dialect. These are wrong in all.
const ALWAYS_WRONG =
  /^(MissingSemicolon|Unterminated|Unexpected(Token$|Keyword)|MissingClosingTag|UnwrappedAdjacent|ElementAfterRest|InvalidLhs$|NoCatchOrFinally|UnexpectedImportExport)/;

/** Node's own parser, which costs nothing to load, clears most JavaScript. Nothing is run. */
function nodeAccepts(text: string): boolean {
  try {
    compileFunction(text.replace(IMPORTS, '').replace(/^export (default )?/gm, ''));
    return true;
  } catch {
    return false;
  }
}

export async function scriptProblem(path: string, text: string, isTypeScript: boolean): Promise<Problem | undefined> {
  if (!isTypeScript && nodeAccepts(text)) return undefined;
  const { parse } = (await import('@babel/parser')).default;
  const attempt = (plugins: ParserPlugin[]): ParseError | undefined => {
    try {
      const { errors } = parse(text, {
        sourceType: 'unambiguous',
        errorRecovery: true,
        attachComment: false,
        allowAwaitOutsideFunction: true,
        plugins,
      });
      return errors?.find(
        ({ reasonCode }) => ALWAYS_WRONG.test(reasonCode) || (!isTypeScript && reasonCode === 'VarRedeclaration'),
      );
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      return error as ParseError;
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
