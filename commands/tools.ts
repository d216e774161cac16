import { join } from 'node:path';
import { guardedShell } from '../src/agent/guarded-shell.ts';
import { type Circumstances, judgeHere } from '../src/agent/judging.ts';
import { modeFromFlags } from '../src/command/agent-options.ts';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import type { Workspace } from '../src/host/paths.ts';
import type { SandboxState } from '../src/host/sandbox/sandbox.ts';
import { commandLineOf } from '../src/host/shell-quote.ts';
import type { Effect, Verdict } from '../src/policy/effects.ts';
import { NEED_WORDS } from '../src/policy/judge.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { table } from '../src/terminal/table.ts';
import { builtInTools } from '../src/tools/toolbox.ts';

type Example = [action: string, effects: Effect[]];

const SAMPLE_COMMANDS = [
  'git status',
  'npm test',
  'npm install',
  'git commit',
  'git push',
  'git reset --hard',
  'sudo …',
];

/** Typical calls of each tool. The policy judges them, so the listing cannot drift from what really happens. */
function examplesFor(tool: string, { root, cwd }: Workspace): Example[] {
  const files = (kind: 'read' | 'write'): Example[] => [
    ['in the workspace', [{ kind, path: join(root, 'file') }]],
    ['outside it', [{ kind, path: join(root, '..', 'elsewhere', 'file') }]],
    ['.env and keys', [{ kind, path: join(root, '.env') }]],
  ];
  if (tool === 'read' || tool === 'search') return files('read');
  if (tool === 'edit' || tool === 'write') return files('write');
  if (tool === 'remember') return [['always', [{ kind: 'note', path: join(root, '.devstation', 'memory.md') }]]];
  if (tool === 'shell') return SAMPLE_COMMANDS.map((command) => [command, [{ kind: 'command', command, cwd }]]);
  if (tool === 'web') {
    return [
      ['searches, named hosts', [{ kind: 'fetch', url: 'https://example.com', named: true, isPrivate: false }]],
      ['other hosts', [{ kind: 'fetch', url: 'https://example.com', named: false, isPrivate: false }]],
      ['private addresses', [{ kind: 'fetch', url: 'http://localhost', named: true, isPrivate: true }]],
    ];
  }
  return [['always', []]];
}

function decisionWord({ decision, risk }: Pick<Verdict, 'decision' | 'risk'>): string {
  if (decision === 'allow') return style.green('runs');
  if (decision === 'refuse') return style.red('refused');
  return risk === 'critical' ? style.red('always asks') : style.yellow('asks');
}

function labelled(rows: string[][]): string {
  const cells = rows.map(([label = '', value = '']) => [style.dim(label), value]);
  return table(cells, { wrap: true });
}

function stateTable({ mode, settings, grants }: Circumstances, sandbox: SandboxState): string {
  const rules = { Allow: settings.allow, Deny: settings.deny, 'This session': grants };
  const rows = [
    ['Mode', mode],
    [
      'Sandbox',
      sandbox.active
        ? 'on'
        : `${style.yellow('off')}: ${inertLine(`${sandbox.reason.replace(/\.?$/, '.')} ${sandbox.fix}`)}`,
    ],
    ...Object.entries(rules).flatMap(([name, list]) => list.map((rule, index) => [index ? '' : name, inertLine(rule)])),
  ];
  return labelled(rows);
}

async function listTools(circumstances: Circumstances, sandbox: SandboxState): Promise<CommandResult> {
  const tools = await Promise.all(
    builtInTools().map(async ({ spec: { name, description } }) => {
      const examples = examplesFor(name, circumstances.workspace).map(async ([action, effects]) => {
        const { decision, risk, reason } = await judgeHere(effects, circumstances);
        return { action, decision, risk, reason };
      });
      return { name, description, examples: await Promise.all(examples), ...(name === 'shell' && { sandbox }) };
    }),
  );
  const rows = tools.flatMap(({ name, examples }) => {
    const words = [...new Set(examples.map(decisionWord))];
    return words.map((word, index) => {
      const actions = examples.filter((example) => decisionWord(example) === word).map(({ action }) => action);
      return [index ? '' : style.bold(name), word, actions.join(', ')];
    });
  });
  const hint = style.dim('`tools COMMAND` shows the verdict on a command without running it.');
  return {
    data: tools,
    text: () => [stateTable(circumstances, sandbox), table(rows, { wrap: true }), hint].join('\n\n'),
  };
}

async function explain(command: string, circumstances: Circumstances): Promise<CommandResult> {
  const { mode, sandboxed, workspace } = circumstances;
  const verdict = await judgeHere([{ kind: 'command', command, cwd: workspace.cwd }], circumstances);
  const { decision, needs, grant, reason } = verdict;
  const confinement =
    needs.map((need) => NEED_WORDS[need]).join(' and ') || (sandboxed ? 'in the sandbox' : 'with no sandbox');
  const rows = [
    [`In ${mode} mode`, decisionWord(verdict)],
    ['Because', inertLine(reason)],
    ...(decision === 'refuse' ? [] : [['Would run', confinement]]),
    ...(grant?.rules ?? []).map((rule, index) => [index ? '' : 'Allow it with', inertLine(rule)]),
  ];
  return {
    data: { command, mode, sandboxed, ...verdict },
    text: () => labelled(rows),
  };
}

export async function run({ args, flags, workspace, session, settings: load }: CommandContext): Promise<CommandResult> {
  const settings = await load();
  const mode = modeFromFlags(flags) ?? session?.agent.conversation.mode ?? 'normal';
  // Only starting a sandbox shows whether one can start.
  const shell = guardedShell(workspace, 'tools', settings.sandbox);
  const sandbox = await shell.sandbox('plan').finally(() => shell.close());
  const circumstances = { workspace, settings, mode, sandboxed: sandbox.active, grants: session?.agent.grants ?? [] };
  return args.length > 0 ? explain(commandLineOf(args), circumstances) : listTools(circumstances, sandbox);
}
