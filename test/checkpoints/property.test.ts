import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { checkpointing } from '../../src/agent/extensions/checkpointing.ts';
import { findWorkspace } from '../../src/host/paths.ts';
import { createJournal } from '../../src/journal/writer.ts';
import { prepareRedo, prepareUndo } from '../../src/workspace/checkpoints/reversal.ts';
import { scratchFolder } from '../support/project.mjs';
import { contentsOf, MANY_FILES } from './support.mjs';

// Every line is unique and names its author, so a line that goes missing can be traced.
const PATHS = ['a', 'b', 'd', 'd/c', 'd/e/f'];
const START = Object.fromEntries(
  ['a', 'b', 'd/c'].map((path) => [path, [1, 2, 3, 4, 5, 6].map((n) => `user ${path}${n}\xe9\r\n`).join('')]),
);

const path = fc.constantFrom('a', 'a', ...PATHS);
const kinds = (...names) => fc.record({ kind: fc.constantFrom(...names), path, to: path, line: fc.nat(8) });
const lineChange = ['insert', 'insert', 'insert', 'replace', 'cut'];
const user = fc.record({ by: fc.constant('user'), acts: fc.tuple(kinds(...lineChange, 'insert', 'remove', 'chmod')) });
const tool = fc.record({ by: fc.constant('tool'), acts: fc.tuple(kinds(...lineChange)) });
const command = fc.record({
  by: fc.constant('command'),
  acts: fc.array(kinds(...lineChange, 'remove', 'chmod', 'move', 'link'), { minLength: 1, maxLength: 3 }),
});
const story = fc.array(
  fc.oneof(
    {
      weight: 3,
      arbitrary: fc.record({ turn: fc.array(fc.oneof(user, tool, command), { minLength: 1, maxLength: 5 }) }),
    },
    { weight: 2, arbitrary: user },
    { weight: 3, arbitrary: fc.record({ undo: fc.constantFrom('1', '1', '2', '9') }) },
    { weight: 2, arbitrary: fc.constant({ redo: true }) },
  ),
  { minLength: 4, maxLength: 12 },
);

function act(root, { kind, path, to, line }, text) {
  const [file, target] = [join(root, path), join(root, to)];
  try {
    if (kind === 'remove') return fs.rmSync(file, { recursive: true });
    if (kind === 'move') return fs.renameSync(file, target);
    if (kind === 'link') return fs.symlinkSync('/nowhere/at/all', file);
    if (kind === 'chmod') return fs.chmodSync(file, fs.statSync(file).mode ^ (fs.statSync(file).isFile() ? 0o111 : 0));
    const lines = fs.existsSync(file) ? (fs.readFileSync(file, 'latin1').match(/.*\r?\n/g) ?? []) : [];
    lines.splice(line, kind === 'insert' ? 0 : 1, ...(kind === 'cut' ? [] : [`${text}\n`]));
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, lines.join(''), 'latin1');
  } catch (error) {
    // Such as writing under a file: people and commands fail too.
    if (!error.code) throw error;
  }
}

async function play(root, events, tally) {
  const workspace = findWorkspace(root);
  const journal = createJournal(workspace);
  const { conversation, record } = journal;
  const notices = [];
  const extension = checkpointing({
    workspace,
    conversation,
    shell: async () => ({ sandbox: async () => ({ active: false }) }),
    record: (event) => (event.type === 'notice' ? notices.push(event) : record(event)),
  });
  const look = () => contentsOf(root, '', ['many']);
  const linesBy = (author, contents) =>
    Object.values(contents).flatMap((text) => text.match(new RegExp(`^${author} .*`, 'gm')) ?? []);
  let serial = 0;
  let number = 0;
  /** How the files stood before each turn or undo, for as long as nobody else has touched them. */
  let exact = [];
  const broughtBack = new Set();

  async function step({ by, acts }) {
    const run = () => {
      for (const one of acts) act(root, one, by === 'user' ? `user ${++serial}` : `agent${number} ${++serial}`);
    };
    if (by === 'user') {
      exact = [];
      return run();
    }
    const effect = by === 'tool' ? { kind: 'write', path: join(root, acts[0].path) } : { kind: 'command' };
    const call = { prepared: { effects: [effect] }, verdict: { risk: 'workspace', needs: [] } };
    await extension.beforeTool(call);
    run();
    await extension.afterTool(call);
  }

  async function reverse(prepare) {
    const before = look();
    const reversal = await prepare().catch((error) => void expect(error.code).toMatch(/^nothing-to/));
    if (!reversal) return;
    const plan = await reversal.plan();
    expect(look()).toEqual(before);
    const { direction, turns } = reversal;
    const known = exact.findLast((entry) => entry.direction === direction && entry.turn === turns[0]);
    if (plan.conflicts.length > 0) {
      expect(known, 'a conflict needs an edit by the user').toBeUndefined();
      return void tally.conflicts++;
    }
    expect(plan.lost).toEqual([]);
    reversal.apply(plan, () => {});
    const after = look();

    // A redo may remove again what the agent had removed, and nothing else.
    const gone = linesBy('user', before).filter((line) => !linesBy('user', after).includes(line));
    expect(gone.filter((line) => direction === 'undo' || !broughtBack.has(line))).toEqual([]);
    for (const line of linesBy('user', after)) if (!linesBy('user', before).includes(line)) broughtBack.add(line);
    if (direction === 'undo') expect(turns.flatMap((turn) => linesBy(`agent${turn}`, after))).toEqual([]);
    if (known) expect(after).toEqual(known.contents);

    exact = direction === 'undo' ? [{ direction: 'redo', turn: turns[0], contents: before }] : [];
    tally[direction]++;
    tally.exact += known ? 1 : 0;
    tally.merged += plan.steps.some(({ isMerged }) => isMerged) ? 1 : 0;
  }

  for (const event of events) {
    if (event.by) await step(event);
    else if (event.undo) await reverse(() => prepareUndo(workspace, conversation.id, event.undo));
    else if (event.redo) await reverse(async () => prepareRedo(workspace, conversation.id));
    else {
      record({ type: 'turn.started', turn: ++number, front: 'run' });
      exact = [
        ...exact.filter(({ direction }) => direction === 'undo'),
        { direction: 'undo', turn: number, contents: look() },
      ];
      extension.turnStarted(number);
      for (const one of event.turn) await step(one);
      await extension.turnEnding();
    }
  }
  journal.close();
  expect(notices).toEqual([]);
}

function writeAll(root, files) {
  for (const [path, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    fs.writeFileSync(join(root, path), text, 'latin1');
  }
}

test.each([
  ['a folder without git', false, 150],
  ['a repository that lends its files', true, 25],
])(
  'no mix of edits, commands, undo and redo loses a line that the user wrote, in %s',
  async (_, hasGit, numRuns) => {
    const root = scratchFolder();
    vi.stubEnv('DEVSTATION_HOME', scratchFolder());
    const git = (...args) => execFileSync('git', args, { cwd: root, env: { PATH: process.env.PATH } });
    if (hasGit) {
      writeAll(root, MANY_FILES);
      git('init', '-q', '-b', 'main');
    }
    const tally = { undo: 0, redo: 0, exact: 0, merged: 0, conflicts: 0 };
    const property = fc.asyncProperty(story, async (events) => {
      for (const name of ['a', 'b', 'd', '.devstation']) fs.rmSync(join(root, name), { recursive: true, force: true });
      writeAll(root, START);
      if (hasGit) git('add', '-A');
      await play(root, events, tally);
    });
    await fc.assert(property, { seed: 4, numRuns });
    for (const [outcome, count] of Object.entries(tally)) expect(count, outcome).toBeGreaterThan(0);
  },
  240_000,
);
