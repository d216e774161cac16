// Bundles the program into dist/. esbuild splits only ES modules, but Node starts CommonJS sooner,
// so each chunk is converted afterwards. Hence no top-level await anywhere in the bundle.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, transform } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');

// The live region gives log-update lines that already fit, and handles the cursor itself. The packages that log-update
// has for those jobs would do nothing, yet take 40 ms to load before the first frame.
const leanLogUpdate = {
  name: 'lean-log-update',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^(wrap-ansi|slice-ansi|string-width|cli-cursor)$/ }, ({ path, importer }) =>
      basename(dirname(importer)) === 'log-update' ? { path, namespace: 'unneeded' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'unneeded' }, () => ({ contents: 'export default (text) => text;' }));
  },
};

const { outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: { devstation: 'src/main.ts' },
  outdir: dist,
  outExtension: { '.js': '.cjs' },
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  external: Object.keys(manifest.dependencies),
  define: { 'import.meta.url': '__filename', 'import.meta.dirname': '__dirname' },
  plugins: [leanLogUpdate],
  write: false,
});

rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);
await Promise.all(
  outputFiles.map(async ({ path, text }) => {
    const { code } = await transform(text, {
      format: 'cjs',
      platform: 'node',
      target: 'node20.19',
      supported: { 'dynamic-import': false },
      minify: true,
    });
    writeFileSync(path, code, { mode: basename(path) === 'devstation.cjs' ? 0o755 : 0o644 });
  }),
);
