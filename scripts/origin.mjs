// Runs as the package is made, and notes in it where it is going or coming from, for `devstation upgrade`.
// npm keeps no such record for a global install.
import { execSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';

const path = new URL('../dist/origin.json', import.meta.url);
const ask = (command) => execSync(command, { encoding: 'utf8' }).trim();

function record({ url, ...origin }) {
  // Anyone on the machine can read the file, so a password in the URL stays out.
  writeFileSync(path, JSON.stringify({ ...origin, url: url.replace(/^(https?:\/\/)[^/]*@/, '$1') }));
}

// npm lists the git packages that it is preparing in this variable, innermost last.
const [, url, commit] = /^git\+(.*)#(\w+)$/.exec(process.env._PACOTE_NO_PREPARE_?.split('\n').at(-1) ?? '') ?? [];

if (process.env.npm_command === 'publish') record({ kind: 'registry', url: ask('npm config get registry') });
else if (process.env.npm_command === 'pack') rmSync(path, { force: true });
else if (url && existsSync('.git'))
  record({ kind: 'git', url, commit, ref: ask('git rev-parse --symbolic-full-name HEAD') });
// From a well-known host npm downloads an archive over https, yet names the ssh address.
else if (url) record({ kind: 'git', url: url.replace('ssh://git@', 'https://'), commit, ref: 'HEAD' });
