import { isDeepStrictEqual } from 'node:util';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { confirmAction } from '../src/command/confirm.ts';
import { flagWords, TURN_FLAGS } from '../src/command/flags.ts';
import { UserError } from '../src/host/errors.ts';
import { commitOf } from '../src/host/git.ts';
import { readJsonFile, writeJsonFile } from '../src/host/json-file.ts';
import { connect } from '../src/panes/connect.ts';
import { openSessions, openShell, type Site } from '../src/panes/open.ts';
import { findTarget, listTargets, sendTo } from '../src/panes/targets.ts';
import { MANIFEST, manifestPath } from '../src/panes/zentty-manifest.ts';
import { inert, inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { table } from '../src/terminal/table.ts';

type Action = { usage: string; most: number; run(context: CommandContext, args: string[]): Promise<CommandResult> };

const MOST_PANES = 16;
const MOST_LINES = 10_000;
const STATES = { idle: 'idle', running: style.cyan('running'), 'needs-input': style.yellow('needs input') };

const ACTIONS: Record<string, Action> = {
  list: { usage: '', most: 0, run: list },
  split: { usage: '[--down] [-- command…]', most: Number.POSITIVE_INFINITY, run: split },
  read: { usage: '<pane> [--lines n]', most: 1, run: read },
  send: { usage: '<pane> <text…>', most: Number.POSITIVE_INFINITY, run: send },
  grid: { usage: '<rows>x<columns>', most: 1, run: grid },
  install: { usage: '', most: 0, run: install },
};

const usage = (action: string, problem: string): UserError =>
  new UserError('usage', `${problem} Usage: ${`pane ${action} ${ACTIONS[action]?.usage}`.trim()}`);

async function siteOf({ workspace, signal }: CommandContext): Promise<Site> {
  return { multiplexer: await connect(workspace), workspace, signal };
}

async function list({ workspace }: CommandContext): Promise<CommandResult> {
  const targets = await listTargets(await connect(workspace));
  const panes = targets.map(({ id, isOwn, program, state, presence, title, folder }) => ({
    id,
    own: isOwn,
    program,
    state: state ?? null,
    conversation: presence?.id ?? null,
    title,
    folder,
  }));
  const rows = panes.map(({ id, own, program, state, conversation, title, folder }) => [
    `${inertLine(id)}${own ? style.dim(' (this)') : ''}`,
    inertLine(`${program} ${conversation ?? ''}`),
    state ? STATES[state] : '',
    inertLine(title),
    style.dim(inertLine(folder)),
  ]);
  return { data: { panes }, text: () => table(rows, { head: ['Pane', 'Runs', 'State', 'Title', 'Folder'] }) };
}

async function split(context: CommandContext, args: string[]): Promise<CommandResult> {
  // In the session the command is a line that no shell has split.
  const words = context.session && args.length > 0 ? [args.join(' ')] : args;
  const workspace = context.session?.agent.workspace ?? context.workspace;
  const pane = await openShell(await siteOf({ ...context, workspace }), context.flags.down ? 'down' : 'right', words);
  return { data: { pane }, text: () => `Opened ${inertLine(pane)}.` };
}

async function read({ workspace, flags }: CommandContext, [name]: string[]): Promise<CommandResult> {
  if (!name) throw usage('read', 'Name a pane.');
  const lines = flags.lines === undefined ? undefined : Number(flags.lines);
  if (lines !== undefined && !(Number.isInteger(lines) && lines > 0 && lines <= MOST_LINES)) {
    throw usage('read', `--lines must be a whole number from 1 to ${MOST_LINES}.`);
  }
  const multiplexer = await connect(workspace);
  const { id } = await findTarget(multiplexer, name);
  const all = (await multiplexer.read(id, lines)).trimEnd().split('\n');
  const text = all
    .slice(-(lines ?? all.length))
    .map((line) => line.trimEnd())
    .join('\n');
  return { data: { pane: id, text }, text: () => inert(text) };
}

async function send({ workspace, signal }: CommandContext, [name, ...words]: string[]): Promise<CommandResult> {
  const text = words.join(' ');
  if (!name || !text.trim()) throw usage('send', 'Name a pane and say what to send.');
  const { id, presence } = await sendTo(await connect(workspace), name, text, signal);
  return { data: { pane: id, conversation: presence?.id ?? null }, text: () => `Sent to ${inertLine(id)}.` };
}

async function grid(context: CommandContext, [size = '']: string[]): Promise<CommandResult> {
  const [, rows = 0, columns = 0] = /^(\d+)[x×](\d+)$/i.exec(size)?.map(Number) ?? [];
  if (!(rows * columns >= 1 && rows * columns <= MOST_PANES)) {
    throw usage('grid', `Give a size such as 2x2, of at most ${MOST_PANES} panes.`);
  }
  const site = await siteOf(context);
  // Better one error here than the same one in every pane.
  await context.settings();
  if (!(await commitOf(context.workspace.root, 'HEAD'))) {
    throw new UserError(
      'no-commits',
      'Each pane gets a worktree, which needs a git repository with a commit. Make one.',
    );
  }
  const passed = Object.fromEntries(TURN_FLAGS.map(({ name }) => [name, context.flags[name]]));
  const panes = await openSessions(site, { kind: 'grid', rows, columns }, ['--worktree', ...flagWords(passed)]);
  return { data: { panes }, text: () => `Opened ${inertLine(panes.join(', '))}, each with a worktree of its own.` };
}

async function install(context: CommandContext): Promise<CommandResult> {
  const path = manifestPath();
  const existing = await readJsonFile(path);
  const isOther = existing !== undefined && !isDeepStrictEqual(existing, MANIFEST);
  if (isOther && !(await confirmAction(context, `${inertLine(path)} holds another manifest.`, 'Replace it?'))) {
    return { data: { path, installed: false }, text: () => 'Left as it is.' };
  }
  if (isOther || existing === undefined) writeJsonFile(path, MANIFEST);
  return {
    data: { path, installed: true },
    text: () => `Installed ${inertLine(path)}. After its next start, Zentty can fork and restore conversations.`,
  };
}

export async function run(context: CommandContext): Promise<CommandResult> {
  const [name = 'list', ...args] = context.args;
  const action = Object.hasOwn(ACTIONS, name) ? ACTIONS[name] : undefined;
  if (!action) throw new UserError('usage', `There is no pane ${name}. Use ${Object.keys(ACTIONS).join(', ')}.`);
  if (args.length > action.most) throw usage(name, `"${args[action.most]}" is one argument too many.`);
  return action.run(context, args);
}
