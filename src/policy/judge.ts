import type { Effect, Need, Verdict } from './effects.ts';
import { readFinding, serverFileFinding, writeFinding } from './files.ts';
import type { Finding, PolicyContext } from './finding.ts';
import { grantFor } from './grants.ts';
import { readable } from './marks.ts';
import { denyingRule, isAllowed } from './rules.ts';
import { commandFindings } from './shell/command.ts';

export type { PolicyContext };

type Ruling = Finding & {
  decision: Verdict['decision'];
  /** No rule could lift it, so `always` is not on offer. */
  final?: boolean;
  /** What it would get only because another part needs it. */
  shares?: Need;
};

const DECISIONS: Verdict['decision'][] = ['allow', 'ask', 'refuse'];
const RISKS: Verdict['risk'][] = ['read', 'workspace', 'gated', 'critical'];
export const NEED_WORDS: Record<Need, string> = {
  network: 'with the network on',
  git: 'with .git writable',
  outside: 'outside the sandbox',
};
const MOST_REASONS = 3;

function findingsOf(effect: Effect, context: PolicyContext): Finding[] {
  switch (effect.kind) {
    case 'command':
      return commandFindings(effect, context);
    // Needs widen a command's sandbox; the file tools have none.
    case 'read':
      return [{ ...readFinding(effect.path, context), needs: [] }];
    case 'write':
      return [{ ...writeFinding(effect.path, context), needs: [] }];
    case 'note':
      return [{ risk: 'workspace', reason: 'saves a note', subject: { kind: 'edit', path: effect.path } }];
    case 'unknown':
      return [{ risk: 'gated', reason: 'does something that devstation cannot judge' }];
    case 'mcp': {
      const subject = { kind: 'mcp', name: effect.tool } as const;
      const files = (effect.paths ?? []).map((path) => serverFileFinding(path, context));
      if (effect.readOnly) return [{ risk: 'read', reason: 'only reads', subject }, ...files];
      return [{ risk: 'gated', reason: 'calls an MCP tool that is not marked read-only', subject }, ...files];
    }
    case 'fetch': {
      if (!URL.canParse(effect.url)) return [{ risk: 'gated', reason: 'is not a URL', mustRephrase: true }];
      const name = new URL(effect.url).hostname.replace(/\.$/, '');
      const subject = { kind: 'web', name } as const;
      if (effect.isPrivate) return [{ risk: 'critical', reason: `reaches a private address (${name})`, subject }];
      if (effect.named) return [{ risk: 'read', reason: 'reads a web page', subject }];
      return [{ risk: 'gated', reason: `opens a page on ${name}, a host that you did not name`, subject }];
    }
  }
}

/** The mode table. */
function rule(finding: Finding, needs: Need[], context: PolicyContext): Ruling {
  const { subject } = finding;
  const leaves = subject?.kind === 'shell' && needs.includes('outside');
  const denied = subject && denyingRule(leaves ? { ...subject, kind: 'outside' } : subject, context);
  if (denied) return { ...finding, decision: 'refuse', final: true, reason: `the deny rule "${denied}" forbids it` };
  if (finding.mustRephrase) return { ...finding, decision: 'refuse' };

  const unheld = finding.unproven && !context.sandboxed && RISKS.indexOf(finding.risk) < RISKS.indexOf('gated');
  const risk = unheld ? 'gated' : finding.risk;
  const reason = unheld ? `${finding.reason} with no sandbox` : finding.reason;
  // A look-up changes nothing, so plan mode asks about it like normal mode.
  if (context.mode === 'plan' && risk !== 'read' && subject?.kind !== 'web') {
    return { ...finding, risk, decision: 'refuse', reason: `${reason}, which plan mode does not allow` };
  }
  if (risk === 'critical') return { ...finding, decision: 'ask', final: true };
  const asks = risk === 'gated' && context.mode !== 'auto' && !(subject && isAllowed(subject, context));
  return { ...finding, risk, reason, decision: asks ? 'ask' : 'allow' };
}

/** A command line has one sandbox, so what one part is given, every part gets. The others must be asked about too. */
function share(ruling: Ruling, needs: Need[], context: PolicyContext): Ruling {
  const own = ruling.needs ?? [];
  const extra = own.includes('outside') ? undefined : needs.find((need) => !own.includes(need));
  const runsCode = ruling.unproven && ruling.subject?.kind !== 'edit';
  if (!extra || !runsCode || ruling.decision === 'refuse' || context.mode === 'auto') return ruling;
  let { subject } = ruling;
  // `git commit && git push` is one job. Any other program needs a rule of its own to leave the sandbox.
  if (extra === 'outside' && subject?.kind === 'shell' && !own.includes('git'))
    subject = { ...subject, kind: 'outside' };
  if (ruling.decision === 'ask' && own.includes('git')) return ruling;
  if (ruling.decision === 'allow' && subject && isAllowed(subject, context)) return ruling;
  const risk = ruling.risk === 'critical' ? ruling.risk : 'gated';
  return { ...ruling, subject, risk, decision: 'ask', shares: extra };
}

function needsOf(findings: Finding[], { sandboxed }: PolicyContext): Need[] {
  const needs = new Set(sandboxed ? findings.flatMap((finding) => finding.needs ?? []) : []);
  return needs.has('outside') ? ['outside'] : [...needs].sort();
}

/** A deny rule outranks plan mode as the reason to give, since leaving plan mode would not help. */
function weight({ decision, final, risk, unproven }: Ruling): number {
  return DECISIONS.indexOf(decision) * 100 + (final ? 10 : 0) + RISKS.indexOf(risk) * 2 + (unproven ? 1 : 0);
}

function listed(phrases: string[], separator: string): string {
  const distinct = [...new Set(phrases.map(readable))];
  const more = distinct.length - MOST_REASONS;
  return [...distinct.slice(0, MOST_REASONS), ...(more > 0 ? [`and ${more} more`] : [])].join(separator);
}

/** Such as "installs packages; also runs python, pytest with the network on". */
function explain(rulings: Ruling[]): string {
  const isBystander = ({ shares, needs, final }: Ruling): boolean => Boolean(shares && !needs?.length && !final);
  const own = rulings
    .filter((ruling) => !isBystander(ruling))
    .map(({ reason, shares }) => (shares ? `${reason} ${NEED_WORDS[shares]}` : reason));
  const bystanders = rulings.filter(isBystander);
  const shares = bystanders[0]?.shares;
  if (!shares) return listed(own, '; ');
  const others = listed(
    bystanders.map(({ reason }) => reason),
    ', ',
  ).replace(/(?<=runs [^,]+, )runs /g, '');
  return `${own.length > 0 ? `${listed(own, '; ')}; also ` : ''}${others} ${NEED_WORDS[shares]}`;
}

/** Whether a call runs, asks or is refused. The strictest of its effects decides. */
export function judge(effects: Effect[], context: PolicyContext): Verdict {
  const findings = effects.flatMap((effect) => findingsOf(effect, context));
  const needs = needsOf(findings, context);
  const rulings = findings
    .map((finding) => share(rule(finding, needs, context), needs, context))
    .sort((a, b) => weight(b) - weight(a));
  const [top] = rulings;
  if (!top) return { decision: 'allow', risk: 'read', reason: 'changes nothing', needs: [] };

  const { decision } = top;
  // An unknown program may write wherever its sandbox lets it.
  const risk = top.risk === 'read' && top.unproven && context.mode !== 'plan' ? 'workspace' : top.risk;
  if (decision !== 'ask') return { decision, risk, reason: explain([top]), needs: decision === 'allow' ? needs : [] };
  const asked = rulings.filter((ruling) => ruling.decision === 'ask');
  const subjects = asked.flatMap(({ subject, final }) => (subject && !final ? [subject] : []));
  const grant = subjects.length === asked.length ? grantFor(subjects, context) : undefined;
  const reveals = asked.flatMap((ruling) => ruling.reveals ?? []);
  return {
    decision,
    risk,
    reason: explain(asked),
    needs,
    ...(grant && { grant }),
    ...(reveals.length > 0 && { reveals }),
  };
}
