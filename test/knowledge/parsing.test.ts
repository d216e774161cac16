import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { splitAtFences } from '../../src/workspace/knowledge/fences.ts';
import { skillCatalogue } from '../../src/workspace/skills/catalogue.ts';
import { expandSkill } from '../../src/workspace/skills/expand.ts';
import { parseSkill } from '../../src/workspace/skills/skill.ts';
import { skill } from './support.mjs';

const SEEDED = { seed: 7, numRuns: 200 };
const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 30, size: 'max' });
const AWKWARD = textOf(...'ab é:#-[{>|*&!\'"\\`$;()\n', '$&', '$0', '$ARGUMENTS', ' !`x`');

const expand = (body, task, argumentNames = []) =>
  expandSkill({ body, argumentNames }, { task, variables: { SKILL_DIR: '/my skills' } });

test.each([
  ['$1 $ARGUMENTS[0] $2 $29.00', '"a b" c', 'c a b $2 $29.00'],
  ['$file/$line/$other/$HOME', 'x', 'x//$other/$HOME'],
  ['$line-number $line-x $lines', 'a b c', 'c b-x $lines'],
  ['\\$0 ${CLAUDE_SKILL_DIR} ${CLAUDE_OTHER}', "don't", "$0 /my skills ${CLAUDE_OTHER}\n\nARGUMENTS: don't"],
  ['Fix $ARGUMENTS. Wow!`not run`', '', 'Fix . Wow!`not run`'],
])('%s with %s', (body, task, text) => {
  const parts = expand(body, task, ['file', 'line', 'line-number']);
  expect(parts.map((part) => part.text).join('')).toBe(text);
});

test('an argument lands as it is, in text and inside any quotes of a command', () => {
  const tasks = fc.sample(AWKWARD, SEEDED);
  for (const task of tasks) expect(expand('<$ARGUMENTS>', task)).toEqual([{ text: `<${task}>` }]);
  const body = '!`printf "%s\\0" "it\'s $ARGUMENTS" \'"$ARGUMENTS\' ${CLAUDE_SKILL_DIR}`';
  const script = tasks.map((task) => expand(body, task)[1].command).join('\n');
  const printed = execFileSync('bash', ['-c', script], { encoding: 'utf8' }).split('\0').slice(0, -1);
  expect(printed).toEqual(tasks.flatMap((task) => [`it's ${task}`, `"${task}`, '/my skills']));
});

test('a description survives however YAML writes it', async () => {
  const survives = async (description, lineWidth) => {
    const parsed = await parseSkill(skill(dump({ description, 'user-invocable': false }, { lineWidth })));
    expect(parsed).toMatchObject({ description: description.replace(/\s+/g, ' ').trim(), forUser: false });
  };
  const filled = AWKWARD.filter((text) => text.trim() !== '');
  await fc.assert(fc.asyncProperty(filled, fc.constantFrom(20, 80), survives), SEEDED);
});

test.each([
  'Read Bash(git add *) Task',
  'Read, Bash(git add *) # not Write',
  '[Read, "Bash(git add *)"]',
  '\n- Read\n# - Write\n- Bash(git add *)',
])('allowed-tools: %s', async (list) => {
  expect((await parseSkill(skill(`allowed-tools: ${list}`))).allowedTools).toEqual(['Read', 'Bash(git add *)']);
});

test('splitting at fences loses nothing', () => {
  const markdown = textOf('```', '~~~', '`', '!', '\n', ' ', 'a');
  const joined = (text) => splitAtFences(text).reduce((all, piece) => all + piece.text, '');
  fc.assert(
    fc.property(markdown, (text) => joined(text) === text),
    SEEDED,
  );
});

test.each([
  'Use this skill when the user wants to TOPIC migrate PostgreSQL schemas, audit k8s manifests (Helm, Kustomize) or tune gRPC retries. ',
  'TOPIC 当用户需要迁移数据库、审查部署清单或调整重试策略时使用此技能。',
  'TOPIC Используйте этот навык для миграции схем и проверки манифестов. ',
])('100 skills keep their names and topics in 2,000 tokens, and 2,000 skills take no more: %s', (sentence) => {
  const catalogue = (length) =>
    skillCatalogue(
      { root: '/p', cwd: '/p' },
      Array.from({ length }, (_, n) => ({
        path: `/p/.claude/skills/task-${n}/SKILL.md`,
        description: sentence.replace('TOPIC', `topic${n}`).repeat(8),
        forModel: true,
      })),
    );
  const hundred = catalogue(100);
  for (let n = 0; n < 100; n++) expect(hundred).toContain(`\ntask-${n}: topic${n} `);
  for (const text of [hundred, catalogue(2000)]) expect(encode(text).length).toBeLessThanOrEqual(2000);
});
