import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

/** Imports a source file, bundled as the program bundles it. */
export async function loadSource(path, scratch) {
  const outfile = join(scratch, `${path.replaceAll('/', '-')}.cjs`);
  const entryPoints = [fileURLToPath(new URL(`../../src/${path}`, import.meta.url))];
  const { rgPath } = await import('@vscode/ripgrep');
  // The bundle lies outside the project, where ripgrep's package cannot be found.
  const ripgrep = {
    name: 'ripgrep',
    setup({ onLoad }) {
      onLoad({ filter: /@vscode.ripgrep/ }, () => ({ contents: `export const rgPath = ${JSON.stringify(rgPath)};` }));
    },
  };
  await build({
    entryPoints,
    outfile,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    plugins: [ripgrep],
  });
  return (await import(pathToFileURL(outfile))).default;
}
