// An imaginary machine for the pure policy. No command in these tests is ever run.
import { readFileSync } from 'node:fs';
import { judge } from '../../src/policy/judge.ts';

export const HOME = '/home/ada';
export const ROOT = `${HOME}/work/app`;
export const MODES = ['plan', 'normal', 'auto'];

const LINKS = {
  [`${ROOT}/out-link`]: `${HOME}/work/other`,
  [`${ROOT}/key-link`]: `${HOME}/.ssh/deploy`,
  [`${ROOT}/deep-link`]: `${ROOT}/src/a/b`,
  [`${ROOT}/root-link`]: ROOT,
  [`${ROOT}/linked/.env`]: `${ROOT}/config/values`,
};
const EXISTING = ['src', 'src/a.js', 'README.md', 'Makefile', 'server.key', 'api/.env'].map(
  (path) => `${ROOT}/${path}`,
);

export const contextWith = (changes) => ({
  mode: 'normal',
  root: ROOT,
  home: HOME,
  personalFolder: `${HOME}/.devstation`,
  sandboxed: true,
  allow: [],
  deny: [],
  readable: [`${HOME}/.devstation/skills`],
  gitConfigTrusted: true,
  lacksBash: false,
  realPath(path) {
    const link = Object.keys(LINKS).find((name) => path === name || path.startsWith(`${name}/`));
    return link ? LINKS[link] + path.slice(link.length) : path;
  },
  exists: (path) => EXISTING.includes(path),
  ...changes,
});

export const judgeCommand = (command, { outside, cwd = ROOT, ...changes } = {}) =>
  judge([{ kind: 'command', command, cwd, outside }], contextWith(changes));

/** The rows of commands.txt. */
export function readTable() {
  const rows = [];
  let expected;
  for (const line of readFileSync(new URL('commands.txt', import.meta.url), 'utf8').split('\n')) {
    if (line.startsWith('== ')) expected = line.slice(3).replace(/ +/g, ' ');
    else if (line && !line.startsWith('#')) rows.push({ command: line.replaceAll('↵', '\n'), expected });
  }
  return rows;
}
