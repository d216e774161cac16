import { basename } from 'node:path';
import { modeFromFlags } from '../src/command/agent-options.ts';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { isMarked } from '../src/control/caller.ts';
import { execIn, stopSandbox } from '../src/environments/live/client.ts';
import { launch, reporter } from '../src/environments/live/launch.ts';
import { findSandbox, type LiveSandbox, liveSandboxes } from '../src/environments/live/registry.ts';
import { checkName, environmentNames } from '../src/environments/store.ts';
import { describeError, UserError } from '../src/host/errors.ts';
import { FOR_THE_MODEL } from '../src/host/sandbox/guards.ts';
import { commandLineOf } from '../src/host/shell-quote.ts';
import { formatDuration } from '../src/terminal/format.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { table } from '../src/terminal/table.ts';

const USAGE =
  'Use `sandbox start [name]`, `sandbox exec [name] -- <command>`, `sandbox stop [name]` or `sandbox list`.';
const UNITS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };
const LONGEST_SECONDS = 7 * 86_400;
const LONGEST_COMMAND = 100_000;
const [INTERRUPTED, TERMINATED] = [130, 143];

function secondsOf(text: string): number {
  const [, amount, unit = 's'] =
    /^([\d.]+) ?(s|m|h|d)?(?:(?<=s)ec(?:ond)?s?|(?<=m)in(?:ute)?s?|(?<=h)(?:ou)?rs?|(?<=d)ays?)?$/.exec(
      text.toLowerCase(),
    ) ?? [];
  const seconds = Number(amount) * (UNITS[unit] ?? 1);
  if (seconds >= 1 && seconds <= LONGEST_SECONDS) return seconds;
  throw new UserError('usage', `--timeout must be from 1 second to 7 days, such as 90, 30m or 2h, not "${text}".`);
}

/** A sandbox with the name of an environment uses it. */
function wanted({ args: [, typed], flags, workspace: { root } }: CommandContext): LiveSandbox {
  const named = typed && checkName(typed);
  const chosen = flags.env ?? environmentNames().find((name) => name === named) ?? 'none';
  const env = chosen === 'none' ? null : checkName(String(chosen));
  const folder = basename(root)
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .replace(/^-/, '')
    .slice(0, 40);
  const timeoutSeconds = secondsOf(String(flags.timeout ?? '1h'));
  const mode = modeFromFlags(flags) ?? 'normal';
  return { name: named || env || folder || 'default', pid: process.pid, root, mode, env, timeoutSeconds };
}

async function start(context: CommandContext): Promise<CommandResult | undefined> {
  const facts = wanted(context);
  const report = reporter();
  if (report) {
    const { hostSandbox } = await import('../src/command/sandbox-host.ts');
    return void (await hostSandbox(context, facts, report).catch((error) => report({ error: describeError(error) })));
  }
  const data = await launch((note) => context.print(style.dim(note)), context.signal);
  const { name, mode, env, timeoutSeconds } = data;
  const lines = [
    `Sandbox ${style.bold(name)} is running in ${mode} mode, with ${env ? `environment ${env}` : 'no environment'}.`,
    style.dim(`It ends after ${formatDuration(timeoutSeconds * 1000).replace(/ 00.$/, '')} without a command.`),
    style.dim('To use it: devstation sandbox exec -- <command>'),
  ];
  return { data, text: () => lines.join('\n') };
}

/** What stands before `--` is the name. Without `--`, so is a first word that names a live sandbox. */
function splitName(words: string[]): { name?: string; command: string[] } {
  const afterDashes = process.argv.includes('--') ? process.argv.length - 1 - process.argv.indexOf('--') : undefined;
  const isLive = liveSandboxes().some(({ name }) => name === words[0]);
  const hasName = afterDashes === words.length - 1 || (isLive && afterDashes !== words.length);
  return hasName ? { name: words[0], command: words.slice(1) } : { command: words };
}

async function exec({ args, workspace, signal }: CommandContext): Promise<undefined> {
  const { name, command } = splitName(args.slice(1));
  const line = commandLineOf(command);
  if (!line.trim()) throw new UserError('usage', `The command is missing. ${USAGE}`);
  if (Buffer.byteLength(line) > LONGEST_COMMAND)
    throw new UserError('too-large', 'The command is over 100 kB. Pipe it to `bash`.');
  const { exitCode, notes } = await execIn(findSandbox(name, workspace).name, line, workspace.cwd, signal);
  for (const note of notes) process.stderr.write(`devstation: ${inertLine(note.replace(FOR_THE_MODEL, ''))}\n`);
  process.exitCode = exitCode ?? (signal.aborted ? INTERRUPTED : TERMINATED);
}

async function stop({ args, workspace }: CommandContext): Promise<CommandResult> {
  const { name, env } = findSandbox(args[1], workspace);
  await stopSandbox(name);
  const saved = env ? ` The home folder of environment ${env} is saved.` : '';
  return { data: { name, env, stopped: true }, text: () => `Stopped sandbox ${name}.${saved}` };
}

function list(): CommandResult {
  const data = liveSandboxes();
  const rows = data.map(({ name, mode, env, root }) => [name, mode, env ?? '', inertLine(root)]);
  const head = ['Name', 'Mode', 'Environment', 'Workspace'];
  return { data, text: () => (rows.length > 0 ? table(rows, { head }) : 'No sandbox is running.') };
}

export async function run(context: CommandContext): Promise<CommandResult | undefined> {
  const [action = 'list', ...rest] = context.args;
  if (isMarked())
    throw new UserError(
      'not-owner',
      'A command that devstation runs cannot use your sandboxes. Use a terminal of your own.',
    );
  const misplaced = action !== 'start' && ['env', 'timeout', 'yes', 'plan'].find((flag) => context.flags[flag]);
  if (misplaced) throw new UserError('usage', `--${misplaced} belongs to \`sandbox start\`. ${USAGE}`);
  if (action === 'exec') return exec(context);
  if (action === 'start' && rest.length <= 1) return start(context);
  if (action === 'stop' && rest.length <= 1) return stop(context);
  if (action === 'list' && rest.length === 0) return list();
  throw new UserError('usage', USAGE);
}
