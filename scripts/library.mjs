// The library's entry and types. Its code is in the same pack as the command's.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const ENTRY = `import loader from './library-loader.cjs';

export const { startConversation, UserError } = loader.default;
`;
const IMPORTED = /(?<=from ['"])([^'"]+)(?=['"])/g;

/** Copies a declaration file and those that it imports, which are a handful of the hundreds that tsc writes. */
function copyReachable(from, to, name, copied = new Set()) {
  if (copied.has(name)) return;
  copied.add(name);
  const declarations = name.replace(/\.ts$/, '.d.ts');
  const text = readFileSync(join(from, declarations), 'utf8').replace(IMPORTED, (path) => {
    if (!path.startsWith('.'))
      throw new Error(`The library's types need ${path} (in ${name}), which users do not have.`);
    copyReachable(from, to, join(dirname(name), path), copied);
    return path.replace(/\.ts$/, '.js');
  });
  mkdirSync(dirname(join(to, declarations)), { recursive: true });
  writeFileSync(join(to, declarations), text);
}

export function buildLibrary(root, dist) {
  writeFileSync(join(dist, 'library.js'), ENTRY);
  const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');
  const all = mkdtempSync(join(tmpdir(), 'devstation-types-'));
  try {
    const options = '--noEmit false --noCheck --declaration --emitDeclarationOnly --rootDir .'.split(' ');
    execFileSync(process.execPath, [tsc, ...options, '--outDir', all], { cwd: root, stdio: ['ignore', 2, 2] });
    copyReachable(join(all, 'src'), join(dist, 'types'), 'library.ts');
  } finally {
    rmSync(all, { recursive: true, force: true });
  }
}
