// A scratch project and home, a scripted model server, and the built program run against them.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { startModelServer } from './model-server.mjs';

export const BIN = fileURLToPath(new URL('../../dist/devstation.cjs', import.meta.url));
export const API_KEY = 'sk-test-0123456789abcdefghij';

export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'devstation-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** `files` are committed unless `git` is false. `settings` become the personal config.json. */
export async function createProject({
  files = {},
  script = [],
  git = true,
  provider = 'openai-compatible',
  settings,
  env,
} = {}) {
  const scratch = scratchFolder();
  const root = join(scratch, 'project');
  const home = join(scratch, 'home');
  mkdirSync(root);
  mkdirSync(home);
  const server = await startModelServer(script);
  onTestFinished(async () => {
    await server.close();
    expect(server.refusals, 'requests that a real service would refuse').toEqual([]);
  });

  const project = {
    root,
    home,
    server,
    env: {
      PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
      HOME: home,
      LANG: 'C.UTF-8',
      NO_UPDATE_NOTIFIER: '1',
      DEVSTATION_PROVIDER: provider,
      DEVSTATION_BASE_URL: provider === 'anthropic' ? server.url : `${server.url}/v1`,
      DEVSTATION_MODEL: 'test-model',
      DEVSTATION_API_KEY: API_KEY,
      ...env,
    },
    path: (path) => resolve(root, path),
    read: (path, encoding = 'utf8') => readFileSync(project.path(path), encoding),
    write(path, content) {
      mkdirSync(dirname(project.path(path)), { recursive: true });
      writeFileSync(project.path(path), content);
    },
    git: (...args) => execFileSync('git', args, { cwd: root, env: project.env, encoding: 'utf8', stdio: 'pipe' }),

    /** Starts the program. `input: null` leaves stdin open and silent. */
    start(args, { input, env, cwd = root } = {}) {
      const stdio = [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'];
      const child = spawn(process.execPath, [BIN, ...args], { cwd, env: { ...project.env, ...env }, stdio });
      onTestFinished(() => void child.kill('SIGKILL'));
      if (input !== undefined && input !== null) child.stdin.on('error', () => {}).end(input);
      const output = { stdout: '', stderr: '' };
      for (const name of Object.keys(output))
        child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
      const done = once(child, 'close').then(([code, signal]) => ({
        code,
        signal,
        ...output,
        get json() {
          return JSON.parse(output.stdout);
        },
        get error() {
          return jsonLines(output.stderr).at(-1);
        },
      }));
      return { child, output, done };
    },
    cli: (args, options) => project.start(args, options).done,

    /** Loads a script and runs one turn of it. */
    run(script, ...flags) {
      server.load(script);
      return project.cli(['run', 'Do the task', ...flags]);
    },

    ids: () => readdirSync(join(root, '.devstation/sessions')),
    journalPath: (id = project.ids()[0]) => join(root, '.devstation/sessions', id, 'events.jsonl'),
    events: (id) => jsonLines(readFileSync(project.journalPath(id), 'utf8')),
    /** The `tool.finished` events of a conversation. */
    results: (id) => project.events(id).filter((event) => event.type === 'tool.finished'),
  };

  project.write(join(home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
  if (settings) project.write(join(home, '.devstation/config.json'), JSON.stringify(settings));
  for (const [path, content] of Object.entries(files)) project.write(path, content);
  if (git) {
    project.git('init', '-q', '-b', 'main');
    project.git('add', '-A');
    project.git('commit', '-q', '--allow-empty', '-m', 'Start');
  }
  return project;
}
