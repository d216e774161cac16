// Bundles the program into dist/. esbuild splits only ES modules, but Node starts CommonJS sooner,
// so each chunk is converted afterwards, for src/launch.ts to load. Hence no top-level await anywhere in the bundle,
// and `await import()` of a CommonJS package gives only its `default`.
import { createHash } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, transform } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { buildLibrary } from './library.mjs';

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

const NODE = { platform: 'node', target: 'node20.19' };
/** A larger module is a heavy package, which stays in its own file so that only the runs that use it read it. */
const LARGEST_PACKED = 48_000;

const { outputFiles } = await build({
  ...NODE,
  absWorkingDir: root,
  entryPoints: ['src/main.ts', 'src/library.ts'],
  outdir: dist,
  outExtension: { '.js': '.cjs' },
  bundle: true,
  splitting: true,
  format: 'esm',
  mainFields: ['module', 'main'],
  external: Object.keys(manifest.dependencies),
  define: { 'import.meta.url': '__filename', 'import.meta.dirname': '__dirname' },
  plugins: [leanLogUpdate],
  write: false,
});

const modules = await Promise.all(
  outputFiles.map(async ({ path, text }) => {
    const options = { ...NODE, format: 'cjs', supported: { 'dynamic-import': false }, minify: true };
    const { code } = await transform(text, options);
    return { name: basename(path), factory: `function(module,exports,require,__filename,__dirname){${code}}` };
  }),
);

rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);
const packed = [];
for (const { name, factory } of modules) {
  if (factory.length > LARGEST_PACKED) writeFileSync(join(dist, name), `module.exports=${factory}`);
  else packed.push(`"./${name}":${factory}`);
}
// Pure ASCII is read three times as fast. esbuild has escaped everything but regular expressions.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
const pack = `({${packed.join(',\n')}})`.replace(/[^\0-\x7f]/g, escaped);
writeFileSync(join(dist, 'pack.js'), pack);

const PACK_ID = JSON.stringify(createHash('sha256').update(pack).digest('hex').slice(0, 12));
for (const [entry, name] of Object.entries({ main: 'devstation.cjs', library: 'library-loader.cjs' })) {
  await build({
    ...NODE,
    absWorkingDir: root,
    entryPoints: ['src/launch.ts'],
    outfile: join(dist, name),
    bundle: true,
    format: 'cjs',
    define: { PACK_ID, ENTRY: JSON.stringify(entry) },
  });
}
buildLibrary(root, dist);

// The embedded model's engine runs in a process of its own.
await build({
  ...NODE,
  absWorkingDir: root,
  entryPoints: ['src/providers/local/worker/main.ts'],
  outfile: join(dist, 'local-engine.cjs'),
  bundle: true,
  format: 'cjs',
});
