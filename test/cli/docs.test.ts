import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { SETTINGS } from '../../src/host/settings-schema.ts';

const at = (path) => new URL(`../../${path}`, import.meta.url);
const read = (path) => readFileSync(at(path), 'utf8');
const pages = readdirSync(at('docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []));

test('the command reference is what `npm run reference` writes', () => {
  const written = execFileSync(process.execPath, [fileURLToPath(at('scripts/reference.mjs'))], { encoding: 'utf8' });
  expect(read('docs/commands.md')).toBe(written);
});

test('every setting is documented', () => {
  expect(Object.keys(SETTINGS).filter((name) => !read('docs/settings.md').includes(`\`${name}\``))).toEqual([]);
});

test('the README lists every page, and no link is broken', () => {
  expect(pages.filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
  const broken = ['README.md', ...pages].flatMap((page) =>
    [...read(page).matchAll(/\]\(([\w./-]+)(?:#[\w-]*)?\)/g)]
      .filter(([, target]) => !existsSync(new URL(target, at(page))))
      .map(([, target]) => `${page}: ${target}`),
  );
  expect(broken).toEqual([]);
});
