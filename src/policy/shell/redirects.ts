import type { Redirection } from 'unbash';
import { isGlob, isUnknown } from '../marks.ts';
import { type Analysis, inEveryFolder, noteUnproven } from './analysis.ts';
import { touchFindings } from './paths.ts';
import { inEveryCase, type Scope } from './scope.ts';
import { expandValue, expandWord, joinParts, usesOutput, type Values } from './words.ts';

function textOf(redirect: Redirection, values: Values): string | undefined {
  if (redirect.type === 'HereString') return redirect.target && expandValue(redirect.target, values);
  if (redirect.type === 'Redirect') return undefined;
  return redirect.body.parts ? joinParts(redirect.body.parts, values) : redirect.body.text;
}

/** Judges the files that redirections open, and returns what then arrives on standard input, if that is known. */
export function judgeRedirects(
  redirects: readonly Redirection[],
  folders: string[],
  scope: Scope,
  analysis: Analysis,
): string | undefined {
  const { outputs, context, findings } = analysis;
  let { input } = scope;
  for (const redirect of redirects) {
    if (redirect.descriptor?.type === 'FileDescriptorVariable') noteUnproven(analysis, 'sets a variable');
    if (redirect.operator.startsWith('<')) {
      [input] = inEveryCase(scope, folders[0] ?? analysis.start, outputs, (values) => textOf(redirect, values));
    }
    const target = redirect.type === 'Redirect' ? redirect.target : undefined;
    if (!target || (redirect.operator.endsWith('&') && /^(\d+-?|-)$/.test(target.text))) continue;
    const access = redirect.operator.includes('>') ? 'write' : 'read';
    inEveryFolder(analysis, folders, (folder) => {
      for (const word of inEveryCase(scope, folder, outputs, (values) => expandWord(target, values)).flat()) {
        if (isUnknown(word) || isGlob(word) || usesOutput(target.parts))
          noteUnproven(analysis, 'opens a file whose name is known only at run time');
        // To the shell, `-` is a file like any other.
        const opened = touchFindings({ access, word: word === '-' ? './-' : word }, folder, context);
        findings.push(...opened.map((finding) => ({ ...finding, unproven: finding.risk === 'workspace' })));
      }
    });
  }
  return input;
}
