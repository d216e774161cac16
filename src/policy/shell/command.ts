import type { Effect } from '../effects.ts';
import type { Finding, PolicyContext } from '../finding.ts';
import { BUDGET, TooComplex } from '../limits.ts';
import { holds } from '../places.ts';
import { FRESH_TEMPORARY } from '../programs/describe.ts';
import { type Analysis, noteUnproven, spend } from './analysis.ts';
import { type CommandContext, homeOf, touchFindings } from './paths.ts';
import { Unparsable, walk } from './walk.ts';

type CommandEffect = Extract<Effect, { kind: 'command' }>;

const unreadable = (reason: string): Finding[] => [{ risk: 'gated', reason, mustRephrase: true }];

function analyse({ command, cwd }: CommandEffect, context: CommandContext): Finding[] {
  const findings: Finding[] = [];
  const realPath = (path: string): string => {
    spend(analysis, path.split(/[/\\]/).length / 2);
    return context.realPath(path);
  };
  const analysis: Analysis = {
    context: { ...context, realPath },
    start: cwd,
    findings,
    outputs: new Map(),
    budget: BUDGET,
  };
  const variables = new Map([
    ['HOME', [homeOf(context)]],
    ['?', ['0']],
    ...(context.confined ? [['TMPDIR', [FRESH_TEMPORARY]] as [string, string[]]] : []),
  ]);
  if (context.lacksBash) noteUnproven(analysis, 'runs in a shell other than bash');
  try {
    if (!holds(context.root, cwd)) findings.push(...touchFindings({ access: 'list', word: '.' }, cwd, context));
    walk(command, [cwd], { variables, functions: new Map(), depth: 0 }, analysis);
    return findings;
  } catch (error) {
    if (error instanceof Unparsable)
      return unreadable(`cannot be parsed as a shell command (${error.message}); fix its syntax`);
    if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
    return unreadable('is too long or too deeply nested to check; split it into simpler commands');
  }
}

/** The model asked to leave the sandbox, which takes a rule of its own for each program. */
function leaveSandbox(findings: Finding[]): Finding[] {
  const runsCode = findings.some(({ unproven, subject }) => unproven && subject?.kind === 'shell');
  return findings.map((finding) => {
    const { subject, risk, reason, needs, unproven } = finding;
    if (subject?.kind !== 'shell' || needs?.includes('outside') || (runsCode && !unproven)) return finding;
    return {
      ...finding,
      risk: risk === 'critical' ? risk : 'gated',
      reason: `${unproven ? reason : `runs ${subject.words[0] ?? 'a command'}`} outside the sandbox`,
      needs: ['outside'],
      subject: { ...subject, kind: 'outside' },
    };
  });
}

/** Everything that a command line would do, part by part. */
export function commandFindings(effect: CommandEffect, context: PolicyContext): Finding[] {
  if (!context.sandboxed) return analyse(effect, { ...context, confined: false });
  if (effect.outside) return leaveSandbox(analyse(effect, { ...context, confined: false }));
  const findings = analyse(effect, { ...context, confined: true });
  // If one part leaves the sandbox they all do, and then /tmp is the real one and nothing is hidden.
  const leaves = findings.some(({ needs }) => needs?.includes('outside'));
  return leaves ? [...findings, ...analyse(effect, { ...context, confined: false })] : findings;
}
