// Whatever would stop every run is said now, while somebody is there to hear it.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createBudget } from '../agent/budget.ts';
import { programOf } from '../agent/external/programs.ts';
import { agentOptions } from '../command/agent-options.ts';
import type { CommandContext } from '../command/command.ts';
import { settingsWithFlags } from '../command/flag-settings.ts';
import { planTries } from '../command/tries-plan.ts';
import { checkName, readEnvironment } from '../environments/store.ts';
import { type Login, readLogins } from '../host/credentials.ts';
import { UserError } from '../host/errors.ts';
import { commitOf } from '../host/git.ts';
import { findWorkspace, type Workspace } from '../host/paths.ts';
import type { Settings } from '../host/settings-schema.ts';
import { type Address, resolveAddress } from '../providers/address.ts';
import { modelAt } from '../providers/resolve.ts';
import { requireTrustedGit } from '../workspace/worktrees/programs.ts';
import { runEnvironment, withExportedKeys, within } from './environment.ts';
import type { Schedule } from './store.ts';

type Draft = Pick<Schedule, 'name' | 'folder' | 'flags' | 'environment'>;

export function workspaceOf({ name, folder }: Draft): Workspace {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return findWorkspace(folder);
  const fix = `Move it with \`devstation schedule update ${name} -C FOLDER\`, or remove it`;
  throw new UserError('no-workspace', `The folder of the schedule ${name}, ${folder}, is gone. ${fix}.`);
}

export async function settingsOf(draft: Draft): Promise<Settings> {
  const workspace = workspaceOf(draft);
  return (await within(runEnvironment(draft.environment), () => settingsWithFlags(workspace, draft.flags))).settings;
}

async function requireRepository({ root }: Workspace): Promise<void> {
  if (existsSync(join(root, '.git')) && (await commitOf(root, 'HEAD'))) return requireTrustedGit(root);
  throw new UserError(
    'no-repository',
    `A scheduled run works in a worktree, and ${root} has no git commit to start one from. Make one, or pass --no-worktree.`,
  );
}

function missingKey({ provider, baseUrl, keyVariable, urlSource }: Address, settings: Settings): UserError {
  const login = `devstation login ${provider}${urlSource || settings.baseUrl ? ` --base-url ${baseUrl}` : ''}`;
  return new UserError(
    'auth',
    `The key in ${keyVariable} would be missing at run time: a scheduler has none of your shell's variables, and a ` +
      `schedule never stores a key. Run \`${login}\`, then try again.`,
  );
}

/** The model as a run will find it. Without the exported keys it must still be at the same server, and let us in. */
function reachableModel(
  { environment }: Draft,
  settings: Settings,
  logins: Login[],
): ReturnType<typeof resolveAddress> {
  const { address: meant } = within(withExportedKeys(environment), () => resolveAddress(settings, logins));
  try {
    const found = within(runEnvironment(environment), () => resolveAddress(settings, logins));
    if (found.address.baseUrl === meant.baseUrl && (found.address.key || !meant.key)) return found;
  } catch {
    // Only the keys differ between the two, so they are the cause.
  }
  throw missingKey(meant, settings);
}

export async function preflight(context: CommandContext, draft: Draft): Promise<void> {
  const { flags } = draft;
  if (flags.worktree && flags['no-worktree']) throw new UserError('usage', 'Choose --worktree or --no-worktree.');
  const [settings, logins] = await Promise.all([settingsOf(draft), readLogins()]);
  const asRun = { ...context, flags, workspace: workspaceOf(draft), settings: async () => settings };
  const { engine } = await agentOptions(asRun);
  const tried = flags.tries ? await planTries(asRun) : [undefined];
  if (!flags['no-worktree']) await requireRepository(asRun.workspace);
  if (flags.env && flags.env !== 'none') await readEnvironment(checkName(String(flags.env)));
  if (engine) {
    if (settings.budget) throw new UserError('budget', 'Another agent keeps no budget. Use --max-steps instead.');
    return void within(runEnvironment(draft.environment), () => programOf(engine, asRun.workspace));
  }
  for (const name of new Set(tried)) {
    const { address, model } = reachableModel(draft, { ...settings, model: name ?? settings.model }, logins);
    if (settings.budget) createBudget(settings.budget, 0).admit(await modelAt(address, model, settings));
  }
  if (settings.fallbackModel) reachableModel(draft, { ...settings, model: settings.fallbackModel }, logins);
}
