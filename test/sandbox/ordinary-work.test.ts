// Real toolchains, through the built program in normal mode. A question would end the run with exit code 10.
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratchShell, TOOLCHAINS } from '../shell/support.mjs';
import { createProject } from '../support/project.mjs';

const { PATH } = process.env;
const fixture = (name) => new URL(`../../fixtures/projects/${name}`, import.meta.url);

test.each([
  ['node', { 'npm test': /pass 1/, 'npm run build && ls dist': /server\.js/ }],
  ['python', { 'python3 -m unittest': /Ran 2 tests/, 'python3 -m compileall -q words && ls words': /__pycache__/ }],
  ['rust', { 'cargo test': /1 passed/, 'cargo build': /Finished/ }],
  ['c', { 'make -j2 test': /1 passed/, 'git status': /words\.o/, 'git diff': /No output/, 'git log': /Start/ }],
])('a %s project needs no question and no tuning', async (name, commands) => {
  const project = await createProject({ env: TOOLCHAINS });
  cpSync(fixture(name), project.root, { recursive: true });
  const calls = Object.keys(commands).map((command) => ({ shell: command }));
  expect((await project.run([...calls, { text: 'Done.' }])).code).toBe(0);
  expect(project.results()).toMatchObject(
    Object.values(commands).map((output) => ({ text: expect.stringMatching(output), command: { exitCode: 0 } })),
  );
});

const NO_LAYERS = {
  files: { 'bin/nsenter': '#!/bin/sh\nexit 1' },
  env: (path) => ({ PATH: `${path('bin')}:${PATH}` }),
};

test.each([
  ['layered', {}],
  ['moved', NO_LAYERS],
])('cargo builds offline from what the user downloaded, with %s caches', async (_, { files, env }) => {
  const { run, host, path } = scratchShell({ files, env });
  cpSync(fixture('rust'), path('project'), { recursive: true });
  host(`cp -r . ../origin; cd ../origin; sed -i s/words/other/ Cargo.toml; git add -A; git commit -qm Crate`);
  host(`echo 'other = { git = "file://${path('origin')}" }' >> Cargo.toml; cargo fetch; rm -rf ../origin`);
  const before = host('find ~/.cargo -type f -exec cksum {} +');
  expect(await run('cargo check')).toMatchObject({ exitCode: 0, output: expect.stringContaining('Checking other') });
  expect(host('find ~/.cargo -type f -exec cksum {} +')).toBe(before);
});

test('npm installs without touching the real cache', async () => {
  const files = { 'project/package.json': '{}', 'project/dep/package.json': '{"name":"dep","version":"1.0.0"}' };
  const { run, path } = scratchShell({ files: { ...files, 'home/.npm/mine': '' } });
  expect((await run('npm install --offline --install-links ./dep')).exitCode).toBe(0);
  expect(existsSync(path('project/node_modules/dep/package.json'))).toBe(true);
  expect(readdirSync(path('home/.npm'))).toEqual(['mine']);
});
