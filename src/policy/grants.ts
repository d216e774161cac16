import { dirname } from 'node:path';
import type { Verdict } from './effects.ts';
import type { CommandSubject, PolicyContext, Subject } from './finding.ts';
import { isUnknown, withoutGlobMarks } from './marks.ts';
import { holds, shortPath, withSlashes } from './places.ts';

/** `literal` is the part of the rule that must hold no wildcard. */
type Grant = { rule: string; scope: string; literal: string };

const LONGEST_GRANT = 120;

function commandGrant({ kind, variables, words, depth }: CommandSubject): Grant {
  const literal = withoutGlobMarks([...variables, ...words.slice(0, depth)].join(' '));
  const rest = depth === undefined ? '' : ' *';
  const where = kind === 'outside' ? ' outside the sandbox' : '';
  return { rule: `${kind}(${literal}${rest})`, scope: `${literal}${rest && ' …'}${where}`, literal };
}

function grantOf(subject: Subject, context: PolicyContext): Grant {
  if ('words' in subject) return commandGrant(subject);
  if ('name' in subject) {
    const { kind, name } = subject;
    return {
      rule: kind === 'web' ? `web(${name})` : name,
      scope: kind === 'web' ? `pages on ${name}` : name,
      literal: name,
    };
  }
  // Who reads one file of a library wants the next one too, but not a whole home folder or every other project.
  const folder = dirname(subject.path);
  const widens = subject.kind === 'read' && !holds(folder, context.home) && !holds(folder, context.root);
  const path = widens ? folder : subject.path;
  const scope = `${subject.kind === 'read' ? 'reading' : 'changing'} ${shortPath(path, context)}`;
  return { rule: `${subject.kind}(${withSlashes(path)})`, scope, literal: path };
}

/** The narrowest rules that would let the same call through again. None when a rule cannot say it exactly. */
export function grantFor(subjects: Subject[], context: PolicyContext): Verdict['grant'] {
  const grants = subjects.map((subject) => grantOf(subject, context));
  const isInexact = ({ literal }: Grant): boolean =>
    !literal || literal.length > LONGEST_GRANT || /[*?\n]/.test(literal) || isUnknown(literal);
  if (grants.some(isInexact)) return undefined;
  const distinct = (field: keyof Grant): string[] => [...new Set(grants.map((grant) => grant[field]))];
  return { rules: distinct('rule'), scope: distinct('scope').join(', ') };
}
