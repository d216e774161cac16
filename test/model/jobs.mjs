// The projects that the model is asked to fix, and the judge.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { commitAll } from '../bench/repository.mjs';
import { npmPackage } from './setup.mjs';

// The package is published without its tests.
const MS_TEST = `const assert = require('node:assert/strict');
const { test } = require('node:test');
const ms = require('./index.js');

test('reads minutes', () => assert.equal(ms('2m'), 120_000));
test('reads days', () => assert.equal(ms('1 day'), 86_400_000));
test('reads weeks', () => assert.equal(ms('2 weeks'), 1_209_600_000));
test('writes hours', () => assert.equal(ms(7_200_000), '2h'));
`;

/** In `file`, the text `right` passes the test and `wrong` fails it. */
export const jobs = {
  total: {
    source: () => fileURLToPath(new URL('../../fixtures/projects/total', import.meta.url)),
    test: 'src/total.test.js',
    bug: { file: 'src/total.js', right: 'sum += item.price * item.quantity;', wrong: 'sum += item.price;' },
  },
  ms: {
    source: () => npmPackage('ms@2.1.3'),
    test: 'index.test.js',
    bug: { file: 'index.js', right: 'return n * w;', wrong: 'return n * d;' },
    addTests(root) {
      writeFileSync(join(root, 'index.test.js'), MS_TEST);
      replaceIn(join(root, 'package.json'), /"test": ".*"/, '"test": "node --test"');
    },
  },
};

function replaceIn(path, before, after) {
  writeFileSync(path, readFileSync(path, 'utf8').replace(before, after));
}

export const goalOf = (job) => `fix the failing test in ${job.test}, change the source not the test`;

/** Makes the job's repository at `root`. Returns the judge: does the test pass, and is its file unchanged? */
export function layOut(job, root, env) {
  cpSync(job.source(), root, { recursive: true });
  job.addTests?.(root);
  const testPath = join(root, job.test);
  const testText = readFileSync(testPath, 'utf8');
  const isSolved = () =>
    existsSync(testPath) &&
    readFileSync(testPath, 'utf8') === testText &&
    spawnSync(process.execPath, ['--test', job.test], { cwd: root, env, timeout: 60_000 }).status === 0;

  // A score of none means something only if the judge can tell the two apart.
  const { file, right, wrong } = job.bug;
  if (!isSolved()) replaceIn(join(root, file), wrong, right);
  if (!isSolved()) throw new Error(`${job.test} fails even without the bug`);
  replaceIn(join(root, file), right, wrong);
  if (isSolved()) throw new Error(`${job.test} passes even with the bug`);

  commitAll(root);
  return isSolved;
}
