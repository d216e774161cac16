import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createProject } from '../support/project.mjs';

export const TOKEN = 'tok_8Hq2Zr71LmVx93Kd';
export const MASK = '[secret hidden by devstation]';

// Keeps each key in a file named after its account, and fails as the real one does while `locked` exists.
const SECRET_TOOL = `#!/bin/sh
cd "$(dirname "$0")"; echo "$@" >> calls
[ -e locked ] && exit 1
for account; do :; done
case $1 in store) cat > "key-$account";; lookup) cat "key-$account";; clear) rm "key-$account";; esac
`;

/** A project whose keychain is a stand-in, so that no test reaches the real one. */
export async function projectWithKeychain({ locked = false, ...options } = {}) {
  const project = await createProject({ git: false, ...options });
  const keychain = join(project.home, '../keychain');
  project.write(join(keychain, 'secret-tool'), SECRET_TOOL);
  chmodSync(join(keychain, 'secret-tool'), 0o755);
  project.env.PATH = [keychain, project.env.PATH].join(delimiter);
  const lock = () => project.write(join(keychain, 'locked'), '');
  if (locked) lock();
  return Object.assign(project, {
    keychain,
    lock,
    stored: (name, ...parts) => join(project.home, '.devstation/environments', name, ...parts),
    async sandbox(...args) {
      const started = await project.cli(['sandbox', 'start', ...args]);
      if (started.code === 0)
        onTestFinished(() => isAlive(started.json.pid) && process.kill(started.json.pid, 'SIGKILL'));
      return started;
    },
  });
}

export function isAlive(pid) {
  try {
    return !/^\d+ \(.*\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** The text of every file under a folder. */
export const allText = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.parentPath.includes('/cache'))
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
    .join('\n');
