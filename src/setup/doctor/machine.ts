// What devstation needs of the computer and of its own files.
import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };
import { guardedShell } from '../../agent/guarded-shell.ts';
import { credentialsPath, readLogins } from '../../host/credentials.ts';
import { git } from '../../host/git.ts';
import { personalFolder, statePath } from '../../host/paths.ts';
import { ripgrep } from '../../host/ripgrep.ts';
import { loadSettings } from '../../host/settings.ts';
import { isTrusted } from '../../host/trust.ts';
import { plural } from '../../terminal/format.ts';
import { trustItems } from '../../workspace/trust-items.ts';
import { broken, type Check, type Finding, ok, warning } from './finding.ts';

const LEAST_FREE_BYTES = 100 * 2 ** 20;

export const checkNode: Check = async () => {
  const oldest = manifest.engines.node.replace('>=', '');
  const { node } = process.versions;
  const isRecent = node.localeCompare(oldest, 'en', { numeric: true }) >= 0;
  return isRecent ? ok(node) : broken(`${node} is too old`, `Install Node ${oldest} or later.`);
};

export const checkGit: Check = async ({ workspace }) => {
  const version = await git(workspace.root, ['version']).catch(() => undefined);
  if (!version) return broken('It does not run, so nothing can be undone', 'Install git, and put it on your PATH.');
  return ok(String(version).trim().replace('git version ', ''));
};

export const checkSearch: Check = async ({ workspace }) => {
  const lines: string[] = [];
  await ripgrep(['--version'], {
    cwd: workspace.root,
    separator: '\n',
    onRecord: (line) => lines.push(String(line)) > 0,
  });
  return ok(lines[0]?.replace(/ \(.*/, '') ?? 'ripgrep');
};

export const checkSandbox: Check = async ({ workspace, settings }) => {
  // Settings that cannot be read have their own line.
  const isOn = (await settings().catch(() => undefined))?.sandbox ?? true;
  const shell = guardedShell(workspace, 'doctor', isOn);
  const state = await shell.sandbox('plan').finally(shell.close);
  if (state.active) return ok(process.platform === 'darwin' ? 'Seatbelt starts' : 'bubblewrap starts');
  return warning(`None, because ${state.reason.replace(/\.$/, '')}. More commands will ask`, state.fix);
};

function faultOfFolder(folder: string, fix: string): Finding | undefined {
  let nearest = folder;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  if (!statSync(nearest).isDirectory()) return broken(`${nearest} is a file, not a folder`, 'Rename or remove it.');
  try {
    accessSync(nearest, constants.W_OK);
  } catch {
    return broken(`${nearest} cannot be written`, fix);
  }
  const { bavail, bsize } = statfsSync(nearest);
  const isFull = bavail * bsize < LEAST_FREE_BYTES;
  return isFull ? warning(`The disk of ${nearest} has under 100 MB left`, 'Free some space.') : undefined;
}

export const checkWorkspace: Check = async ({ workspace }) => {
  const { root } = workspace;
  const faults = [
    faultOfFolder(statePath(workspace, 'sessions'), 'Work in a writable copy, or correct its owner.'),
    faultOfFolder(personalFolder(), 'Correct its owner, or point DEVSTATION_HOME at a writable folder.'),
    root === homedir() && warning(`${root} is your whole home folder`, "Start in a project's folder."),
  ].filter((fault) => typeof fault === 'object');
  return faults.length > 0 ? faults : ok(root);
};

export const checkSettings: Check = async ({ workspace }) => {
  const { sources } = await loadSettings(workspace, {});
  const waiting: Finding[] = [];
  for (const item of await trustItems(workspace)) {
    if (await isTrusted(workspace, item)) continue;
    waiting.push(warning(`${item.source} has no effect until it is trusted`, 'Review it with `devstation trust`.'));
  }
  const count = Object.values(sources).filter((source) => source && source !== 'default').length;
  return waiting.length > 0 ? waiting : ok(count > 0 ? `${plural(count, 'setting')}, all valid` : 'The defaults');
};

export const checkCredentials: Check = async () => {
  const path = credentialsPath();
  const mode = statSync(path, { throwIfNoEntry: false })?.mode ?? 0;
  // Windows has no such bits; a profile's folder is its owner's there.
  if (process.platform !== 'win32' && mode & 0o077) {
    return broken(
      `Other users have access to ${path}`,
      `Run \`chmod 600 ${path}\`, and replace the keys if the computer is shared.`,
    );
  }
  const providers = [...new Set((await readLogins()).map(({ provider }) => provider))];
  return ok(providers.length > 0 ? `${providers.join(', ')}; only you can read the file` : 'None stored');
};
