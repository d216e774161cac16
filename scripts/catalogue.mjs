// Rewrites src/providers/catalogue.json from the model data in @earendil-works/pi-ai (MIT, by Mario Zechner).
// The package is only unpacked, never installed or run.
import { execSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const PACKAGE = '@earendil-works/pi-ai';
const FILES = ['anthropic', 'openai', 'google', 'deepseek', 'groq', 'mistral', 'openrouter'];
const LEVELS = ['off', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'];

const rounded = (dollars) => Number(dollars.toPrecision(8));
// The source writes 0 for a cache rate that does not exist. Here a missing rate means the input rate.
const rates = ({ input, output, cacheRead, cacheWrite }) => ({
  input: rounded(input),
  output: rounded(output),
  cacheRead: rounded(cacheRead) || undefined,
  cacheWrite: rounded(cacheWrite) || undefined,
});

// Routers have no price of their own, which the source writes as 0 or less.
function priceOf({ id, cost }) {
  if (cost.input <= 0 && !id.endsWith(':free')) return undefined;
  return { ...rates(cost), tiers: cost.tiers?.map((tier) => ({ above: tier.inputTokensAbove, ...rates(tier) })) };
}

function effortsOf({ reasoning, thinkingLevelMap: map = {} }) {
  if (!reasoning) return '';
  const isOffered = (level) => (level === 'xhigh' || level === 'max' ? map[level] : map[level] !== null);
  return LEVELS.filter(isOffered).join(' ').replace('off', 'none');
}

const factsOf = (model) => ({
  contextWindow: model.contextWindow,
  maxOutput: model.maxTokens,
  price: priceOf(model),
  efforts: effortsOf(model),
  textOnly: !model.input.includes('image') || undefined,
  thinkingBudget: (model.provider === 'anthropic' && !model.compat?.forceAdaptiveThinking) || undefined,
});

const folder = mkdtempSync(join(tmpdir(), 'devstation-catalogue-'));
try {
  const run = (command) => execSync(command, { cwd: folder, encoding: 'utf8' }).trim();
  const read = (path) => JSON.parse(readFileSync(join(folder, 'package', path), 'utf8'));
  // Without the tag, npm picks the newest release that supports this Node, which is an old one.
  run(`tar xzf ${run(`npm pack ${PACKAGE}@latest --silent`)}`);

  const sections = FILES.map((file) => {
    const rows = Object.values(read(`dist/providers/data/${file}.json`))
      .flatMap(Object.values)
      .filter((model) => model.type === 'chat' && !model.id.endsWith(':batch'))
      .map((model) => `${JSON.stringify(model.id)}:${JSON.stringify(factsOf(model))}`);
    return `"${file === 'google' ? 'gemini' : file}":{\n${rows.sort().join(',\n')}\n}`;
  });
  const source = `${PACKAGE} ${read('package.json').version}, MIT licence, copyright Mario Zechner`;
  const text = `{"source":"${source}","models":{\n${sections.join(',\n')}\n}}\n`;
  writeFileSync(new URL('../src/providers/catalogue.json', import.meta.url), text);
  console.log(`Wrote ${Math.round(text.length / 1024)} KB from ${source}`);
} finally {
  rmSync(folder, { recursive: true });
}
