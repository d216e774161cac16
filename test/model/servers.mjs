// Starts the real model servers. Call isolate() first: they take their usual ports, and must not reach out.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const WINDOW = 8192;
// Ends a reply that has fallen into a loop, as small models' replies do.
const MAX_REPLY = 1024;
const THREADS = process.env.MODEL_THREADS;

const template = (name) => fileURLToPath(new URL(name, import.meta.url));
const servedName = (model) => basename(model.name).toLowerCase();

function environmentIn(folder, variables) {
  mkdirSync(folder, { recursive: true });
  return { PATH: '/usr/bin:/bin', HOME: folder, ...variables };
}

/** Resolves with a function that stops the server, once `readyUrl` answers. */
async function serve(argv, { cwd, env }, readyUrl) {
  const logPath = join(env.HOME, 'server.log');
  const log = openSync(logPath, 'a');
  const child = spawn('nice', argv, { cwd, env, stdio: ['ignore', log, log] });
  const exited = once(child, 'exit');
  while (!(await fetch(readyUrl).catch(() => {}))?.ok) {
    if (child.exitCode !== null || child.signalCode) throw new Error(`${argv[0]} did not start: see ${logPath}`);
    await sleep(200);
  }
  return () => {
    child.kill();
    return exited;
  };
}

async function llamaServer(model, folder, { ownTemplate = model.knowsTools } = {}) {
  const url = 'http://127.0.0.1:8080';
  const argv = [
    [model.llamaServer, '--offline', '--parallel', '1', '--ctx-size', `${WINDOW}`, '--predict', `${MAX_REPLY}`],
    // The server repeats this path in its answers, so a relative one keeps recordings free of local paths.
    ['--model', basename(model.gguf), '--alias', servedName(model)],
    ownTemplate ? [] : ['--chat-template-file', template('chat.jinja')],
    THREADS ? ['--threads', THREADS] : [],
  ].flat();
  const stop = await serve(argv, { cwd: dirname(model.gguf), env: environmentIn(folder) }, `${url}/health`);
  return { url, provider: 'openai-compatible', model: servedName(model), stop };
}

async function ollama(model, folder, variables) {
  const url = 'http://127.0.0.1:11434';
  const store = join(dirname(model.gguf), 'ollama-models');
  const env = environmentIn(folder, { OLLAMA_MODELS: store, OLLAMA_NO_CLOUD: '1', ...variables });
  const stop = await serve([model.ollama, 'serve'], { cwd: folder, env }, url);
  const modelfile = [
    `FROM ${model.gguf}`,
    `TEMPLATE """${readFileSync(template('chat.gotmpl'), 'utf8')}"""`,
    `PARAMETER num_predict ${MAX_REPLY}`,
    THREADS ? `PARAMETER num_thread ${THREADS}` : '',
  ];
  writeFileSync(join(folder, 'Modelfile'), modelfile.join('\n'));
  execFileSync(model.ollama, ['create', servedName(model)], { cwd: folder, env, stdio: 'pipe' });
  return { url, provider: 'ollama', model: servedName(model), stop };
}

/** Each takes what setUp() returned and a folder for its home and log. */
export const servers = {
  'llama-server': llamaServer,
  ollama: (model, folder) => ollama(model, folder, { OLLAMA_CONTEXT_LENGTH: `${WINDOW}` }),
  // As it comes: a 4K window on a machine without a large GPU, past which it drops messages without a word.
  'ollama-default': (model, folder) => ollama(model, folder),
};
