import type { WordPart } from 'unbash';
import type { Finding } from '../finding.ts';
import { TooComplex } from '../limits.ts';
import { holds } from '../places.ts';
import type { CommandContext } from './paths.ts';

/** The state of one walk over a command line. */
export type Analysis = {
  context: CommandContext;
  /** The folder where the line begins. */
  start: string;
  findings: Finding[];
  /** What each `$(…)` prints, where that is known. */
  outputs: Map<WordPart, string>;
  /** Counts down, so that no input can keep the walk going. */
  budget: number;
};

/** The folders that the shell may be in after a command that succeeded or failed, the likeliest first. */
export type Outcome = { ok: string[]; failed: string[]; prints?: string };

const MOST_FOLDERS = 8;

export const staying = (folders: string[], prints?: string): Outcome => ({ ok: folders, failed: folders, prints });

export function spend(analysis: Analysis, amount: number): void {
  analysis.budget -= amount;
  if (analysis.budget < 0) throw new TooComplex();
}

/** Past a handful, keeps the likeliest and those nearest the top, where a deletion would hurt most. */
export function merge(...lists: string[][]): string[] {
  const [likeliest, ...others] = [...new Set(lists.flat())];
  if (likeliest === undefined) return [];
  return [likeliest, ...others.sort((a, b) => a.length - b.length).slice(0, MOST_FOLDERS - 1)];
}

/**
 * Runs `judge` for each possible folder. All but the first come about only if a `cd` fails. That is how
 * `cd build; rm -rf *` destroys a project, but in a sandbox nothing less than such a loss is worth a question.
 */
export function inEveryFolder(analysis: Analysis, folders: string[], judge: (folder: string) => void): void {
  const { findings, context } = analysis;
  for (const [index, folder] of folders.entries()) {
    const isUnlikely = index > 0 && context.confined;
    if (isUnlikely && !holds(context.root, folder)) continue;
    const before = findings.length;
    judge(folder);
    if (!isUnlikely) continue;
    const grave = findings
      .splice(before)
      .filter(({ risk, needs }) => risk === 'critical' && !needs?.includes('outside'));
    findings.push(...grave);
  }
}

export function noteUnproven({ findings }: Analysis, reason: string): void {
  findings.push({ risk: 'read', reason, unproven: true });
}
