import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Makes `cwd` a repository with everything in it committed, whatever the user's git settings are. */
export function commitAll(cwd) {
  const git = (...args) => execFileSync('git', args, { cwd, env: { PATH: process.env.PATH } });
  git('init', '-q', '-b', 'main');
  git('add', '.');
  git('-c', 'gc.auto=0', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Start');
}

export function createRepository(cwd, files) {
  for (let n = 0; n < files; n++) {
    const path = join(cwd, 'src', `module${Math.floor(n / 100)}`, `file${n}.ts`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `export const value${n} = ${n};\n`);
  }
  commitAll(cwd);
}
