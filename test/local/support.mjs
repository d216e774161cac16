// A project whose `npm` installs the stand-in engine, so that neither the real engine nor a model is needed.
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createProject } from '../support/project.mjs';
import { startHub } from './hub.mjs';

export const WEIGHTS = Buffer.from(`GGUF${Array.from({ length: 40_000 }, (_, n) => n).join()}`);

const NPM = `#!/bin/sh
echo "$@" > "$STAND_IN/npm-arguments"
mkdir -p node_modules/node-llama-cpp && cd node_modules/node-llama-cpp
echo '{"type":"module"}' > package.json
[ -n "$NPM_HANGS" ] && exec sleep 60
[ -n "$NPM_FAILS" ] && printf 'npm error code E\\nnpm error %s\\n' "$NPM_FAILS" >&2 && exit 1
cp "${join(import.meta.dirname, 'stand-in-engine.mjs')}" index.js
`;

export async function createLocalProject({ steps = [], hubFiles = { 'acme/coder/c-Q4_K_M.gguf': WEIGHTS } } = {}) {
  const project = await createProject({ git: false, files: { 'a.txt': 'alpha\n' } });
  const hub = await startHub(hubFiles);
  onTestFinished(hub.close);
  const inHome = (...parts) => join(project.home, ...parts);
  project.write(inHome('bin/npm'), NPM);
  chmodSync(inHome('bin/npm'), 0o755);
  project.write(inHome('script.json'), JSON.stringify(steps));
  project.write(inHome('tiny.gguf'), WEIGHTS);
  Object.assign(project.env, {
    PATH: inHome('bin') + delimiter + project.env.PATH,
    STAND_IN: project.home,
    HF_ENDPOINT: hub.url,
    DEVSTATION_PROVIDER: 'local',
    DEVSTATION_MODEL: inHome('tiny.gguf'),
    DEVSTATION_BASE_URL: undefined,
  });
  const log = () =>
    existsSync(inHome('log.jsonl')) ? readFileSync(inHome('log.jsonl'), 'utf8').trim().split('\n').map(JSON.parse) : [];
  return Object.assign(project, {
    hub,
    inHome,
    loads: () => log().filter(({ loaded }) => loaded),
    requests: () => log().filter(({ history }) => history),
    /** The names in a folder under ~/.devstation. */
    kept: (folder) => (existsSync(inHome('.devstation', folder)) ? readdirSync(inHome('.devstation', folder)) : []),
  });
}

export function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
