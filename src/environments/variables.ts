// The variables that a command gets. Commands can write to the saved home folder, so nothing outside is led to it.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Profile } from '../host/sandbox/rules.ts';
import type { Values } from './vault.ts';

const IN_HOME = /^(~|\$HOME|\$\{HOME\})(?=\/)/;
const PROGRAMS = ['.local/bin', 'bin', '.cargo/bin', 'go/bin', '.bun/bin', '.deno/bin'];
const FOLDERS = {
  XDG_CONFIG_HOME: '.config',
  XDG_DATA_HOME: '.local/share',
  XDG_STATE_HOME: '.local/state',
  npm_config_prefix: '.local',
};

function usersGitConfig(): string {
  const { GIT_CONFIG_GLOBAL, XDG_CONFIG_HOME = join(homedir(), '.config') } = process.env;
  const files = [join(homedir(), '.gitconfig'), join(XDG_CONFIG_HOME, 'git/config')];
  return GIT_CONFIG_GLOBAL ?? files.find((file) => existsSync(file)) ?? '/dev/null';
}

export function variablesFor(home: string, { PATH = '', ...values }: Values, profile?: Profile): Values {
  const expand = (value: string): string => value.replace(IN_HOME, () => home);
  const own = Object.entries(values).map(([name, value]) => [name, expand(value)] as const);
  if (!profile) return Object.fromEntries(own.filter(([, value]) => !value.includes(home)));

  const added = PATH.split(':').filter((folder) => folder && !/^\$\{?PATH\}?$/.test(folder));
  const programs = [...added.map(expand), ...PROGRAMS.map((folder) => join(home, folder))];
  const usual = process.env.PATH ?? '/usr/bin:/bin';
  const folders = Object.entries(FOLDERS).map(([name, folder]) => [name, join(home, folder)]);
  const variables = { ...Object.fromEntries([...folders, ...own]), HOME: home };
  if (!profile.git) return { ...variables, PATH: [...programs, usual].join(':') };
  // A command that may write to .git gets the user's git and its settings, not ones that another command left here.
  return { ...variables, PATH: [usual, ...programs].join(':'), GIT_CONFIG_GLOBAL: usersGitConfig() };
}
