// A schedule from `add` to `remove` under Debian's real cron. It needs root and `apt-get install cron`, and waits for
// a minute to turn. The account, its crontab and the daemon exist only inside private namespaces.
import assert from 'node:assert/strict';
import { execFile, execFileSync, spawn, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { write } from '../support/calls.mjs';
import { startModelServer } from '../support/model-server.mjs';

const ACCOUNT = 'devstation-cron-test';
const KEY = 'sk-test-0123456789abcdefghij';
const GOAL = 'Say "100%" of \'it\'\n* * * * * touch $HOME/injected';
const PATH = '/usr/sbin:/usr/bin:/sbin:/bin';
const system = (program, ...args) => execFileSync(program, args, { env: { PATH }, encoding: 'utf8' });

function isolate(scratch) {
  system('ip', 'link', 'set', 'lo', 'up');
  system('mount', '-t', 'tmpfs', '-o', 'mode=755', 'none', scratch);
  const etc = join(scratch, 'etc');
  system('cp', '-a', '/etc', etc);
  // The daemon must not run this machine's own jobs.
  for (const name of ['crontab', 'cron.d', 'cron.allow']) rmSync(join(etc, name), { recursive: true, force: true });
  system('mount', '--bind', etc, '/etc');
  for (const folder of ['/var/spool', '/var/log', '/var/mail', '/run']) {
    system('mount', '-t', 'tmpfs', '-o', 'mode=755', 'none', folder);
  }
  system('install', '-d', '-m', '1730', '-g', 'crontab', '/var/spool/cron/crontabs');
}

async function check(scratch, home) {
  const odd = join(home, "it's 100% \\% \\\\ $odd");
  const [node, program, project] = [join(odd, 'node'), join(odd, 'dist/devstation.cjs'), join(home, 'project')];
  cpSync(fileURLToPath(new URL('../../dist', import.meta.url)), join(odd, 'dist'), { recursive: true });
  cpSync(process.execPath, node);
  mkdirSync(project);
  system('chown', '-R', ACCOUNT, home);
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(system('id', flag, ACCOUNT)));
  const server = await startModelServer();
  const env = { PATH, HOME: home, DEVSTATION_HOME: join(odd, 'state') };
  async function asUser(file, args, input = '') {
    const running = promisify(execFile)(file, args, { uid, gid, env, cwd: project });
    running.child.stdin.on('error', () => {}).end(input);
    return (await running).stdout;
  }
  const schedule = async (...args) => JSON.parse(await asUser(node, [program, 'schedule', ...args]));

  await asUser('git', ['init', '-q']);
  await asUser('git', [
    '-c',
    'user.name=T',
    '-c',
    'user.email=t@example.com',
    'commit',
    '--allow-empty',
    '-m',
    'Start',
  ]);
  await asUser(node, [program, 'login', '--base-url', `${server.url}/v1`, '--model', 'test-model'], KEY);
  server.load([write('a.txt', 'a'), { text: 'Done.' }]);

  const first = await schedule('add', 'x', '--name', 'first', '--at', '9am');
  assert.match(first.warnings[0], /No cron daemon/);
  await schedule('remove', 'first');
  const theirs = `# mine\n* * * * * touch ${home}/theirs\n`;
  writeFileSync(join(scratch, 'theirs'), theirs, { mode: 0o644 });
  await asUser('crontab', [join(scratch, 'theirs')]);
  spawn('cron', ['-f'], { env: { PATH }, stdio: 'inherit' });
  assert.deepEqual((await schedule('add', GOAL, '--name', 'job', '--cron', '* * * * *', '-y')).warnings, []);
  console.log(`${await asUser('crontab', ['-l'])}Waiting for cron…`);

  let last;
  for (const deadline = Date.now() + 150_000; !last || last.outcome === 'running'; await sleep(2000)) {
    assert.ok(Date.now() < deadline, 'cron started no run');
    ({ last } = await schedule('list', 'job'));
  }
  assert.equal(last.outcome, 'done', last.error);
  const journal = readFileSync(join(project, '.devstation/sessions', last.id, 'events.jsonl'), 'utf8');
  assert.ok(journal.includes(JSON.stringify(GOAL)));
  assert.match(await asUser(node, [program, 'diff', '--id', last.id]), /a\.txt/);
  assert.deepEqual([existsSync(join(home, 'theirs')), existsSync(join(home, 'injected'))], [true, false]);
  await schedule('remove', 'job');
  assert.equal(await asUser('crontab', ['-l']), theirs);
}

const [scratch] = process.argv.slice(2);
if (scratch) {
  assert.equal(process.pid, 1, 'Run this without arguments, so that it makes its own namespaces.');
  isolate(scratch);
  const home = join(scratch, 'home');
  system('useradd', '--create-home', '--home-dir', home, ACCOUNT);
  await check(scratch, home);
  system('userdel', '--force', ACCOUNT);
  console.log('Passed under real cron.');
  // Everything else in the namespace ends with its first process.
  process.exit(0);
}

if (process.getuid?.() !== 0 || !existsSync('/usr/sbin/cron')) {
  console.error('This needs root on Debian or Ubuntu, and `apt-get install cron`.');
  process.exit(1);
}
const folder = mkdtempSync(join(tmpdir(), 'devstation-cron-'));
const namespaces = ['--mount', '--pid', '--net', '--fork', '--kill-child', '--mount-proc'];
const inside = [process.execPath, fileURLToPath(import.meta.url), folder];
const { status } = spawnSync('unshare', [...namespaces, ...inside], { stdio: 'inherit', env: { PATH } });
rmSync(folder, { recursive: true });
process.exit(status ?? 1);
