import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { describeError } from '../src/host/errors.ts';
import { maskSecrets } from '../src/host/secrets.ts';
import { brokenBy, type Check, type Finding } from '../src/setup/doctor/finding.ts';
import { checkSkills } from '../src/setup/doctor/knowledge.ts';
import * as machine from '../src/setup/doctor/machine.ts';
import { checkMcp } from '../src/setup/doctor/mcp.ts';
import { checkFallback, checkModel } from '../src/setup/doctor/model.ts';
import { plural } from '../src/terminal/format.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { hang } from '../src/terminal/width.ts';

type Row = Finding & { check: string };

const CHECKS: Record<string, Check> = {
  node: machine.checkNode,
  git: machine.checkGit,
  search: machine.checkSearch,
  sandbox: machine.checkSandbox,
  workspace: machine.checkWorkspace,
  settings: machine.checkSettings,
  credentials: machine.checkCredentials,
  skills: checkSkills,
  mcp: checkMcp,
  model: checkModel,
  fallback: checkFallback,
};
const MARKS = { ok: style.green('✔'), warning: style.yellow('▲'), broken: style.red('✘') };
const NAME_WIDTH = 13;

const findingOf = (error: unknown): Finding => brokenBy(describeError(error).message);

function describe({ check, status, detail, fix }: Row): string {
  const columns = process.stdout.columns || Number.POSITIVE_INFINITY;
  const lines = hang(`${MARKS[status]} ${check.padEnd(NAME_WIDTH)}`, inertLine(detail), columns);
  const advice = fix ? hang(`  ${' '.repeat(NAME_WIDTH)}${style.cyan('→')} `, inertLine(fix), columns) : [];
  return [...lines, ...advice].join('\n');
}

export async function run(context: CommandContext): Promise<CommandResult> {
  const running = Object.entries(CHECKS).map(async ([check, examine]): Promise<Row[]> => {
    const findings = [await examine(context).catch(findingOf)].flat();
    return findings.map((finding) => ({ check, ...finding, detail: maskSecrets(finding.detail) }));
  });
  // In the session each print is a paragraph, so the lines wait for one another there.
  const showsAtOnce = !context.json && !context.session;
  const rows: Row[] = [];
  for (const next of running) {
    const found = await next;
    context.signal.throwIfAborted();
    rows.push(...found);
    if (showsAtOnce) for (const row of found) context.print(describe(row));
  }
  const count = (status: Finding['status']): number => rows.filter((row) => row.status === status).length;
  const working = count('warning') > 0 ? `It works, with ${plural(count('warning'), 'warning')}.` : 'Everything works.';
  const verdict = count('broken') > 0 ? `${plural(count('broken'), 'thing')} to fix.` : working;
  return {
    data: rows.map(({ fix = null, ...row }) => ({ ...row, fix })),
    text: () => [...(showsAtOnce ? [] : rows.map(describe)), '', verdict].join('\n'),
    exitCode: count('broken') > 0 ? 1 : 0,
  };
}
