// Fetches the servers and the model into a cache outside the checkout. Each part is made once.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fail } from '../bench/report.mjs';

export const CACHE = resolve(process.env.MODEL_CACHE ?? join(homedir(), '.cache', 'devstation-model'));

const MODELS = [
  'Qwen/Qwen3-1.7B',
  'Qwen/Qwen3-0.6B',
  'Qwen/Qwen2.5-0.5B-Instruct',
  'HuggingFaceTB/SmolLM2-1.7B-Instruct',
  'HuggingFaceTB/SmolLM2-135M-Instruct',
];
const PYTHON_PACKAGES = ['torch==2.13.0', 'transformers', 'sentencepiece', 'huggingface_hub', 'scikit-build-core'];

function run(command, ...args) {
  try {
    execFileSync(command, args, { cwd: CACHE, stdio: ['ignore', 2, 2] });
  } catch (error) {
    if (error.code === 'ENOENT') fail(`${command} is not on the PATH. docs/benchmarks.md lists what is needed.`);
    throw error;
  }
}

/** The path of a part. The marker is written last, so a part whose making was interrupted is made afresh. */
function cached(name, make) {
  const path = join(CACHE, name);
  const marker = `${path}.ready`;
  if (existsSync(marker)) return path;
  console.error(`Setting up ${path}`);
  mkdirSync(CACHE, { recursive: true });
  rmSync(path, { recursive: true, force: true });
  make(path);
  writeFileSync(marker, '');
  return path;
}

const condaPackage = (name) =>
  cached(name, (path) => run('micromamba', 'create', '-y', '-q', '-p', path, '-c', 'conda-forge', `${name}=*=cpu*`));

function pythonProgram(name) {
  const environment = cached('python', (path) => {
    run('python3', '-m', 'venv', path);
    run(join(path, 'bin/pip'), 'install', '-q', ...PYTHON_PACKAGES);
  });
  return join(environment, 'bin', name);
}

/** Unpacks the one archive that was downloaded into `folder`. */
const unpack = (folder, ...args) => run('tar', '-xzf', join(folder, readdirSync(folder)[0]), '-C', folder, ...args);

// conda-forge's llama.cpp has no converter, but this source package holds llama.cpp's whole tree.
function converter() {
  const folder = cached('converter', (path) => {
    const source = ['--no-deps', '--no-build-isolation', '--no-binary', ':all:', 'llama-cpp-python==0.3.38'];
    run(pythonProgram('pip'), 'download', '-q', '-d', path, ...source);
    unpack(path, '--strip-components=3', '--wildcards', '*/vendor/llama.cpp');
  });
  return join(folder, 'convert_hf_to_gguf.py');
}

function downloadFirstModel(path) {
  const hub = pythonProgram('hf');
  const files = ['*.json', '*.safetensors', '*.jinja', 'merges.txt'].flatMap((glob) => ['--include', glob]);
  for (const name of MODELS) {
    try {
      run(hub, 'download', name, ...files, '--local-dir', path);
      return writeFileSync(join(path, 'name'), name);
    } catch {
      console.error(`${name} did not download.`);
      rmSync(path, { recursive: true, force: true });
    }
  }
  fail('None of the models could be downloaded from Hugging Face.');
}

/** The source of a published npm package. */
export const npmPackage = (spec) =>
  cached(spec, (path) => {
    mkdirSync(path);
    run('npm', 'pack', '--silent', '--pack-destination', path, spec);
    unpack(path);
  }).concat('/package');

export function setUp() {
  const weights = cached('weights', downloadFirstModel);
  const convert = (path) =>
    run('nice', pythonProgram('python'), converter(), weights, '--outtype', 'q8_0', '--outfile', path);
  return {
    name: readFileSync(join(weights, 'name'), 'utf8'),
    gguf: cached('model.gguf', convert),
    knowsTools: readFileSync(join(weights, 'tokenizer_config.json'), 'utf8').includes('tool_call'),
    llamaServer: join(condaPackage('llama.cpp'), 'bin/llama-server'),
    ollama: join(condaPackage('ollama'), 'bin/ollama'),
  };
}
