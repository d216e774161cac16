import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { EVENT_TYPES } from '../../src/control/public-event.ts';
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

test('the README lists every page', () => {
  expect(pages.filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});

test('every link leads to a file, and to a heading in it', () => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const anchorsIn = (url) => [...readFileSync(url, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, text]) => anchorOf(text));
  const broken = ['README.md', ...pages].flatMap((page) =>
    [...read(page).matchAll(/\]\(([\w./-]*)(?:#([\w-]+))?\)/g)]
      .filter(([, target, anchor]) => {
        const url = new URL(target, at(page));
        return !existsSync(url) || (anchor && !anchorsIn(url).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test('every type of event is documented', () => {
  const text = read('docs/formats.md') + read('docs/scripting.md');
  expect(EVENT_TYPES.filter((type) => !text.includes(`\`${type}\``) && !text.includes(`"${type}"`))).toEqual([]);
});
