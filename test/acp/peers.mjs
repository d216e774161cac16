// Checks both sides of the protocol against programs that we did not write: acpx as the editor, opencode as the engine.
// They run with an emptied environment and a scratch home, where loopback is the only network. Linux only.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isolate } from '../bench/isolate.mjs';
import { binOf, PEERS, prepare } from '../bench/peers.mjs';
import { startModelServer } from '../support/model-server.mjs';

const ACPX = join(PEERS, 'acpx/node_modules/.bin/acpx');
for (const [path, spec] of [
  [ACPX, 'acpx acpx@0.19.1'],
  [binOf('opencode'), 'opencode opencode-ai'],
]) {
  if (existsSync(path)) continue;
  console.error(`Install the peer first: npm install --prefix ${PEERS}/${spec}`);
  process.exit(1);
}
isolate();

async function check(title, steps) {
  const scratch = mkdtempSync(join(tmpdir(), 'devstation-acp-'));
  const [home, cwd] = [join(scratch, 'home'), join(scratch, 'project')];
  mkdirSync(cwd);
  const server = await startModelServer([], { sideRequests: true });
  const env = {
    ...prepare('opencode', { home, cwd, url: server.url }).env,
    OPENCODE_PERMISSION: '{"edit":"ask","bash":"ask"}',
    DEVSTATION_PROVIDER: 'openai-compatible',
    DEVSTATION_BASE_URL: `${server.url}/v1`,
    DEVSTATION_MODEL: 'test-model',
  };
  const node = (...args) =>
    new Promise((resolve) => {
      const done = (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr });
      execFile(process.execPath, args, { cwd, env, timeout: 120_000 }, done).stdin.end();
    });
  const read = (name) => (existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), 'utf8') : undefined);
  writeFileSync(join(cwd, 'a.txt'), 'one\n');
  execFileSync('git', ['init', '-q'], { cwd, env });
  try {
    await steps({ server, node, read, cwd });
    assert.deepEqual(server.refusals, []);
    console.log(`ok  ${title}`);
  } finally {
    await server.close();
    rmSync(scratch, { recursive: true, force: true });
  }
}

const DEVSTATION = binOf('devstation');

await check('acpx edits, is asked, refuses and loads', async ({ server, node, read }) => {
  const acpx = (...args) => node(ACPX, '--agent', `${process.execPath} ${DEVSTATION} acp`, '--format', 'json', ...args);
  const write = (path) => ({ tool: 'write', args: { path, content: 'x' } });
  server.load([
    { tool: 'edit', args: { path: 'a.txt', old_string: 'one', new_string: '1' } },
    write('../b'),
    { text: 'Done.' },
  ]);
  const { code, stdout, stderr } = await acpx('--approve-all', 'exec', 'Change it');
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /"type":"diff".*session\/request_permission.*Done\..*"stopReason":"end_turn"/s);
  assert.deepEqual([read('a.txt'), read('../b')], ['1\n', 'x']);
  server.load([write('../c'), { text: 'Declined.' }]);
  assert.match((await acpx('--deny-all', 'exec', 'Write it')).stdout, /Declined/);
  assert.equal(read('../c'), undefined);

  const [{ id }] = JSON.parse((await node(DEVSTATION, 'sessions')).stdout);
  server.load([{ text: 'Loaded.' }]);
  const loaded = await acpx('sessions', 'new', '--resume-session', id);
  assert.equal(loaded.code, 0, loaded.stdout + loaded.stderr);
  assert.match((await acpx('--ttl', '1', 'prompt', 'Go on')).stdout, /Loaded/);
  assert.match(server.main.at(-1).raw, /Write it.*Go on/s);
  await acpx('sessions', 'close');
});

await check('opencode works, asks, plans, is undone and hands over', async ({ server, node, read, cwd }) => {
  const devstation = async (...args) => {
    const { stdout, stderr } = await node(DEVSTATION, ...args);
    return JSON.parse(stdout || assert.fail(stderr));
  };
  // opencode's own requests are not ours to judge.
  server.configure({ strict: false });
  const write = { tool: 'write', args: { filePath: join(cwd, 'b.txt'), content: 'two\n' } };
  const command = { shell: 'node -e "fs.writeFileSync(`a.txt`, `changed`)"'.replaceAll('`', "'") };
  server.load([{ ...write, text: 'Writing.' }, command]);
  const saved = await devstation('run', 'Change both', '--agent', `${binOf('opencode')} acp`);
  assert.deepEqual([saved.outcome, read('a.txt'), read('b.txt')], ['needs-approval', 'one\n', 'two\n'], saved.error);

  server.load([command, { text: 'Both changed.' }]);
  const done = await devstation('answer', 'yes');
  assert.deepEqual([done.outcome, done.answer, read('a.txt')], ['done', 'Both changed.', 'changed'], done.error);
  assert.equal(done.commands[0].exitCode, 0);
  assert.match(server.main.at(-1).raw, /<transcript>.*Change both/s);
  await devstation('undo', '2', '-y');
  assert.deepEqual([read('a.txt'), read('b.txt')], ['one\n', undefined]);

  server.load([write, { text: 'Planned.' }]);
  assert.equal((await devstation('resume', 'Only plan it', '--plan')).outcome, 'done');
  assert.equal(read('b.txt'), undefined);
  server.configure({ strict: true });
  server.load([{ text: 'From the model.' }]);
  assert.equal((await devstation('resume', 'Your turn', '--model', 'test-model')).answer, 'From the model.');
});
