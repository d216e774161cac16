import { execFile } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.mjs';
import { CRITICAL, outside, wrote } from './support.mjs';

const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const PROGRAM = `
import { type Receipt, startConversation, UserError } from 'devstation';

const codeOf = (error: unknown) => error instanceof UserError && error.code;
const conversation = await startConversation({ maxSteps: 10 });
const turn = conversation.run('Write it');
let text = '';
let second: unknown;
for await (const event of turn) {
  if (event.type === 'text.delta') text += event.text;
  if (event.type !== 'approval.requested') continue;
  await conversation.answer(event, 'yes');
  second = await conversation.answer(event, 'no').catch(codeOf);
}
const receipts: Receipt[] = [await turn.receipt, await conversation.run('Again').receipt];
const left = conversation.run();
for await (const event of left) if (event.type === 'approval.requested') break;
receipts.push(await left.receipt);
await conversation.close();
// @ts-expect-error: there is no such mode.
const badMode = await startConversation({ mode: 'fast' }).catch(codeOf);
console.log(JSON.stringify({ text, second, badMode, outcomes: receipts.map(({ outcome }) => outcome) }));
`;

test('a program compiles against the package alone, iterates events, answers approvals and exits', async () => {
  const files = { 'main.mts': PROGRAM };
  const project = await createProject({ git: false, files, script: [outside('a'), { text: 'Written.' }, CRITICAL] });
  const filter = (path) => !path.includes('/dist/cache');
  for (const name of ['package.json', 'dist']) {
    cpSync(inCheckout(name), project.path(`node_modules/devstation/${name}`), { recursive: true, filter });
  }
  const node = (...args) => promisify(execFile)(process.execPath, args, { cwd: project.root, env: project.env });
  await node(
    inCheckout('node_modules/typescript/bin/tsc'),
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2022',
    'main.mts',
  );
  expect(JSON.parse((await node('main.mjs')).stdout)).toEqual({
    text: 'Written.',
    second: 'stale-approval',
    badMode: 'usage',
    outcomes: ['done', 'needs-approval', 'interrupted'],
  });
  expect(wrote(project, 'a')).toBe(true);
});

test('the skill loads, and every flag in its examples exists', async () => {
  const skill = readFileSync(inCheckout('skills/drive-devstation/SKILL.md'), 'utf8');
  const project = await createProject({ git: false, files: { '.devstation/skills/drive-devstation/SKILL.md': skill } });
  expect((await project.cli(['skill'])).stdout).toContain('Hand a coding task');
  const examples = [...skill.matchAll(/^devstation (\w+) .*/gm)];
  const names = [...new Set(examples.map(([, name]) => name))];
  const helps = await Promise.all(names.map(async (name) => (await project.cli(['help', name])).stdout));
  expect(names).toContain('watch');
  for (const [line, name] of examples) {
    for (const flag of line.match(/--(?!json)[a-z-]+/g) ?? []) expect(helps[names.indexOf(name)]).toContain(flag);
  }
});
