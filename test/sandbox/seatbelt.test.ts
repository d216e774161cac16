// Only the text of the profile can be checked away from macOS.
import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { layOut } from '../../src/host/sandbox/rules.ts';
import { seatbeltArguments } from '../../src/host/sandbox/seatbelt.ts';
import { scratchFolder } from '../support/project.mjs';

test('paths stay out of the profile, and guards follow the rule that they narrow', () => {
  const root = `${scratchFolder()}/a") (allow default`;
  mkdirSync(`${root}/.git`, { recursive: true });
  const layout = layOut([
    { path: `${root}/.git`, access: 'lock' },
    { path: `${root}/.envrc`, access: 'lock' },
    { path: root, access: 'write' },
  ]);
  const [, profile, ...definitions] = seatbeltArguments(layout, false, '/private');
  expect(profile).not.toMatch(/allow default|\*:\*/);
  expect(profile.split('(').length).toBe(profile.split(')').length);

  const pathOf = (line) => definitions[Number(/"P(\d+)"/.exec(line)[1])].replace(/^-DP\d+=/, '');
  const writes = profile.split('\n').filter((line) => /file-write\* \(subpath/.test(line));
  expect(writes.map((line) => [line.split(' ')[0], pathOf(line)])).toEqual([
    ['(allow', root],
    ['(deny', `${root}/.git`],
    ['(deny', `${root}/.envrc`],
  ]);
});
