// The ways that people get and upgrade devstation, from this checkout's last commit.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { createProject, scratchFolder } from '../support/project.mjs';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
const SEARCH = [{ tool: 'search', args: { pattern: 'needle' } }, { text: 'Found.' }];

// npm needs this machine's registry settings, but no key and nothing of the npm that is running.
const KEPT = /^(PATH|HOME|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+|(HTTPS?|NO)_PROXY)$/i;
const npmEnvironment = Object.fromEntries(Object.entries(process.env).filter(([name]) => KEPT.test(name)));
const exec = async (program, args, cwd, env = npmEnvironment) =>
  (await promisify(execFile)(program, args, { cwd, env })).stdout.trim();

async function expectToWork(program, args) {
  const project = await createProject({ files: { 'a.txt': 'a needle\n' }, script: SEARCH });
  expect(JSON.parse(await exec(program, [...args, 'run', 'Find it'], project.root, project.env)).answer).toBe('Found.');
  expect(project.results()[0].text).toContain('a needle');
}

async function setUp() {
  const scratch = scratchFolder();
  const clone = join(scratch, 'clone');
  await exec('git', ['clone', '-q', CHECKOUT, clone]);
  await exec('git', ['checkout', '-q', '-B', 'main'], clone);
  const bin = join(scratch, 'bin/devstation');
  const env = { ...npmEnvironment, DEVSTATION_HOME: join(scratch, 'personal') };
  async function release(changes) {
    const path = join(clone, 'package.json');
    writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), ...changes }));
    await exec(
      'git',
      ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qam', 'Release'],
      clone,
    );
  }
  return { scratch, clone, bin, release, devstation: (...args) => exec(bin, args, scratch, env) };
}

/** A verdaccio on loopback with no registry behind it. */
async function startRegistry(scratch) {
  await exec('npm', ['install', '--prefix', join(scratch, 'verdaccio'), '--ignore-scripts', 'verdaccio@6'], scratch);
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const address = `127.0.0.1:${probe.address().port}`;
  await once(probe.close(), 'close');
  const config = join(scratch, 'verdaccio/config.yaml');
  writeFileSync(config, "storage: ./storage\npackages:\n  '**': { access: $all, publish: $all }\n");
  const program = join(scratch, 'verdaccio/node_modules/.bin/verdaccio');
  const server = spawn(program, ['--config', config, '--listen', address], {
    env: { PATH: process.env.PATH, HOME: scratch },
    stdio: 'ignore',
  });
  onTestFinished(() => void server.kill('SIGKILL'));
  await expect.poll(async () => (await fetch(`http://${address}/-/ping`)).ok, { timeout: 60_000 }).toBe(true);
  return [`--registry=http://${address}/`, `--//${address}/:_authToken=none`];
}

test('npm start alone works in a fresh clone, and its tarball installs', async () => {
  const { scratch, clone, bin, devstation } = await setUp();
  expect(await exec('npm', ['start', '-s', '--', '--version'], clone)).toMatch(/^\d+\.\d+\.\d+$/);
  await expectToWork('npm', ['start', '-s', '--prefix', clone, '--']);

  const tarball = await exec('npm', ['pack', '-s'], clone);
  await exec('npm', ['install', '-g', '--prefix', scratch, join(clone, tarball)], scratch);
  await expectToWork(bin, []);
  await expect(devstation('upgrade')).rejects.toThrow('came from a tarball');
});

test('it installs from a git URL and upgrades from there', async () => {
  const { scratch, clone, bin, release, devstation } = await setUp();
  await exec('npm', ['install', '-g', '--install-links', '--prefix', scratch, `git+${pathToFileURL(clone)}`], scratch);
  expect(JSON.parse(await devstation('upgrade', '--check'))).toMatchObject({ source: 'git', available: false });
  await release({ version: '9.0.0' });
  await devstation('upgrade');
  expect(await devstation('version')).toBe('9.0.0');
  expect(JSON.parse(await devstation('upgrade', '--check')).available).toBe(false);
  await expectToWork(bin, []);
});

test("it upgrades from the registry that it was published to, and never to a stranger's package", async () => {
  const { scratch, clone, release, devstation } = await setUp();
  const registry = await startRegistry(scratch);
  async function publish(changes) {
    // That registry does not have ripgrep, which this test can do without.
    await release({ ...changes, optionalDependencies: { '@vscode/ripgrep': '*' } });
    await exec('npm', ['publish', ...registry], clone);
  }
  await exec('npm', ['run', 'prepare'], clone);
  await publish({ version: '1.0.0' });
  await exec('npm', ['install', '-g', '--prefix', scratch, 'devstation', ...registry], scratch);
  await publish({ version: '1.10.0' });
  expect(JSON.parse(await devstation('upgrade'))).toMatchObject({ source: 'registry', upgraded: true });
  await publish({ version: '2.0.0', lineage: 'another' });
  await expect(devstation('upgrade')).rejects.toThrow('a different one with the same name');
  expect(await devstation('version')).toBe('1.10.0');
});
