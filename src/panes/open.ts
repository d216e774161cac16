// New panes. Each runs a short-lived, owner-only script, so no command, folder or key passes through a multiplexer's
// arguments, and each pane reports back that it has started: Zentty's exit code does not tell.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../host/errors.ts';
import type { Workspace } from '../host/paths.ts';
import { findProgram } from '../host/shell/programs.ts';
import { isAgent, PANE_MARKER, rememberAgentPane } from './agent-limits.ts';
import { PATIENCE_SECONDS } from './call.ts';
import type { Layout, Multiplexer } from './multiplexer.ts';
import { panesFolder } from './presence.ts';
import { quoted } from './quote.ts';

export type Site = { multiplexer: Multiplexer; workspace: Workspace; signal: AbortSignal };

const POLL_MS = 15;
/** These describe one pane, and the new one has its own. */
const OF_THE_PANE = /^(TMUX|TERM|ZENTTY_|GHOSTTY_|(OLD)?PWD$|SHLVL$|COLUMNS$|LINES$|_$|GPG_TTY$)/;

const exported = (variables: Record<string, string | undefined>): string[] =>
  Object.entries(variables)
    .filter(([name]) => /^[a-z_]\w*$/i.test(name) && !OF_THE_PANE.test(name))
    .map(([name, value = '']) => `command export ${name}=${quoted(value)}`);

async function startedPanes(path: string, count: number, signal: AbortSignal): Promise<string[]> {
  for (const deadline = Date.now() + PATIENCE_SECONDS * 1000; Date.now() < deadline; ) {
    const panes = readFileSync(path, 'utf8').split('\n').slice(0, -1);
    if (panes.length >= count) return panes;
    await sleep(POLL_MS, undefined, { signal });
  }
  throw new UserError('multiplexer', `No new pane started within ${PATIENCE_SECONDS} s. Update tmux or Zentty.`);
}

/** Returns the ids of the new panes. `input` becomes the script's standard input. */
async function launch(site: Site, layout: Layout, lines: string[], input?: string): Promise<string[]> {
  const { multiplexer, workspace, signal } = site;
  mkdirSync(panesFolder(), { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(panesFolder('start-'));
  const save = (name: string, text: string): string => {
    writeFileSync(join(folder, name), text, { mode: 0o600 });
    return join(folder, name);
  };
  try {
    const started = save('started', '');
    const ownId = multiplexer.place.kind === 'tmux' ? 'TMUX_PANE' : 'ZENTTY_PANE_ID';
    const script = [
      `cd ${quoted(workspace.cwd)} || exit`,
      ...(input === undefined ? [] : [`exec <${quoted(save('input', input))}`]),
      `echo "$${ownId}" >>${quoted(started)}`,
      ...lines,
    ];
    const opening = multiplexer.open(layout, save('script', `${script.join('\n')}\n`));
    if (layout.kind !== 'overlay') await opening;
    const panes = startedPanes(started, layout.kind === 'grid' ? layout.rows * layout.columns : 1, signal);
    return await Promise.race([panes, opening.then(() => panes)]);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** A shell follows the command, so that its last output can still be read. Ctrl-C ends only the command. */
const thenShell = (command: string[]): string[] => [
  'trap : INT',
  ...(command.length > 0 ? ['(', ...command, ')'] : []),
  '[ -n "$SHELL" ] || SHELL=/bin/sh',
  'exec "$SHELL" -l',
];

/** One word is a shell command line; several are a program and its arguments, exactly as given. */
export async function openShell(site: Site, kind: 'right' | 'down', words: string[]): Promise<string> {
  const forAgent = isAgent();
  const program = words.length === 1 ? ['/bin/sh', '-c', ...words] : words;
  const command = words.length > 0 ? [...exported({ PATH: process.env.PATH }), quoted(...program)] : [];
  const marker = forAgent ? exported({ [PANE_MARKER]: '1' }) : [];
  const [pane = ''] = await launch(site, { kind }, [...marker, ...thenShell(command)]);
  if (forAgent) rememberAgentPane(site.multiplexer.place, pane);
  return pane;
}

/** With this process's environment: a multiplexer's own may lack the model's settings and key. */
export function openSessions(site: Site, layout: Layout, args: string[]): Promise<string[]> {
  if (isAgent()) {
    throw new UserError(
      'not-owner',
      'A command that devstation runs cannot open sessions. Use a terminal of your own.',
    );
  }
  const command = [...exported(process.env), `exec ${quoted(process.execPath, process.argv[1] ?? '', ...args)}`];
  return launch(site, layout, thenShell(command));
}

/** Shows text, which may be coloured but must otherwise be inert, in a pager above the pane. */
export async function openOverlay(site: Site, text: string): Promise<void> {
  const less = findProgram('less', site.workspace);
  if (!less)
    throw new UserError('no-pager', 'An overlay needs the pager `less`. Install it with your package manager.');
  // The user's LESS may say to quit at once on a short text.
  const pager = `LESS= LESSCHARSET=utf-8 exec ${quoted(less, '-R', '-~', '-Psq closes')}`;
  await launch(site, { kind: 'overlay' }, [pager], `${text}\n`);
}
