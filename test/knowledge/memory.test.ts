import { existsSync } from 'node:fs';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { rememberTool } from '../../src/tools/remember.ts';
import { API_KEY, createProject } from '../support/project.mjs';
import { DONE, everythingSent, link, noticesOf, systemOf } from './support.mjs';

const FILE = '.devstation/memory.md';
const remember = (note) => ({ tool: 'remember', args: { note } });

test('a note is saved unasked, once, on one dated line without keys, and later conversations start with it', async () => {
  const project = await createProject();
  const note = `Use pnpm\n# not $& npm. ${API_KEY} ghp_${'a1'.repeat(18)} postgres://me:pw@db/x`;
  await project.run([{ calls: [remember(note), remember(note), remember(' '), remember('x'.repeat(1001))] }, DONE]);
  expect(project.read(FILE).replaceAll('[secret hidden by devstation]', '*')).toMatch(
    /^- \d{4}-\d\d-\d\d: Use pnpm # not \$& npm\. \* \* postgres:\/\/me:\*@db\/x\n$/,
  );
  expect(project.results().map(({ isError }) => Boolean(isError))).toEqual([false, false, true, true]);
  await project.run([DONE]);
  expect(systemOf(project)).toContain('Use pnpm');
  expect(encode(JSON.stringify(rememberTool.spec)).length).toBeLessThan(45);
});

test('plan mode refuses it, and no link is read or written through', async () => {
  const project = await createProject({ files: { '../home/target': 'HIDDEN\n' } });
  await project.run([remember('a'), DONE], '--plan');
  expect(project.results()[0].text).toContain('plan mode does not allow');
  expect(existsSync(project.path(FILE))).toBe(false);

  link(project, FILE, '../home/target');
  const { json } = await project.run([remember('a'), DONE], '-y');
  expect(project.results(json.id)[0].text).toContain('symbolic link');
  expect(noticesOf(project, json.id)).toContain('Left out the memory');
  expect(everythingSent(project)).not.toContain('HIDDEN');
  expect(project.read('../home/target')).toBe('HIDDEN\n');
});

test.each([
  ['utf16le', '\ufeff', '\r\n'],
  ['latin1', '', '\n'],
])('memory adds and removes in a %s file, and leaves the rest of it alone', async (encoding, bom, end) => {
  const start = `${bom}# Notes${end}${end}* Le café est préféré à la bière${end}`;
  const project = await createProject({ files: { [FILE]: Buffer.from(`${start}- 2020-01-02: old`, encoding) } });
  const { json: added } = await project.cli(['memory', 'add', 'déjà', 'vu']);
  expect((await project.cli(['memory'])).json).toEqual([
    { number: 1, date: null, text: 'Le café est préféré à la bière' },
    { number: 2, date: '2020-01-02', text: 'old' },
    { number: 3, date: added.date, text: 'déjà vu' },
  ]);
  await project.cli(['memory', 'remove', 'OLD']);
  expect(project.read(FILE, encoding)).toBe(`${start}- ${added.date}: déjà vu${end}`);
});

test('a removal that is unclear removes nothing, and only the newest notes are sent', async () => {
  const notes = Array.from({ length: 1000 }, (_, n) => `- 2020-01-01: fact number ${n}.\n`).join('');
  const project = await createProject({ files: { [FILE]: notes } });
  expect((await project.cli(['memory', 'remove', '1', '1001'])).error.error).toContain('no note 1001');
  expect((await project.cli(['memory', 'remove', 'number 99'])).error.error).toContain('Give a number');
  expect(project.read(FILE)).toBe(notes);
  await project.run([DONE]);
  expect(systemOf(project)).toContain('number 999.');
  expect(systemOf(project)).not.toContain('number 0.');
  expect(noticesOf(project)).toContain('Left out the oldest');
});

test('a note pasted with no-break spaces keeps its date and loses its bullet', async () => {
  const project = await createProject({ git: false, files: { [FILE]: '-\u00a02026-03-01:\u00a0Use pnpm\n' } });
  expect((await project.cli(['memory', '--json'])).stdout).toContain('"date":"2026-03-01","text":"Use pnpm"');
});
