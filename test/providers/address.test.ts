import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { storeLogin } from '../../src/host/credentials.ts';
import * as addresses from '../../src/providers/address.ts';
import { presetOf } from '../../src/providers/presets.ts';
import { resolveModel } from '../../src/providers/resolve.ts';
import { startModelServer } from '../support/model-server.mjs';
import { scratchFolder } from '../support/project.mjs';

const resolveAddress = (settings, logins = []) => addresses.resolveAddress(settings, logins);
const exportKeys = (...names) => {
  for (const name of names) vi.stubEnv(`${name}_API_KEY`, `key-of-${name}`);
};

beforeEach(() => {
  for (const name of Object.keys(process.env))
    if (/_(KEY|TOKEN|URL|BASE|HOST)$|^DEVSTATION_/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('DEVSTATION_HOME', scratchFolder());
});
afterEach(() => void vi.unstubAllEnvs());

test.each(['anthropic', 'openai', 'openrouter', 'gemini', 'deepseek', 'groq', 'mistral'])(
  'the key of %s alone gives a model with a price and a window',
  async (provider) => {
    exportKeys(provider.toUpperCase());
    const model = await resolveModel({});
    expect(model).toMatchObject({ provider, editTool: provider === 'openai' ? 'apply_patch' : 'edit' });
    expect(model.costCeiling(1000, 1000)).toBeGreaterThan(0);
    expect(model.contextWindow).toBeGreaterThan(100_000);
  },
);

test('settings replace the price and the window, for their own provider only', async () => {
  exportKeys('OPENAI', 'ANTHROPIC');
  const settings = { provider: 'openai', contextWindow: 5000, price: { input: 1, output: 7 } };
  const own = await resolveModel(settings);
  expect([own.contextWindow, own.costCeiling(1e6, 1e6)]).toEqual([5000, 8]);
  expect((await resolveModel({ ...settings, model: 'anthropic/claude-opus-5-6' })).contextWindow).toBe(1e6);
});

test('with nothing set up, the error names the ways', () => {
  expect(() => resolveAddress({})).toThrow(/ANTHROPIC_API_KEY.*devstation login.*DEVSTATION_BASE_URL/);
});

test.each(['http://127.0.0.1:1/v1', 'http://api.openai.com/v1', 'https://api.openai.com.example/v1'])(
  "a provider's own key is not for %s",
  (baseUrl) => {
    exportKeys('OPENAI');
    expect(resolveAddress({ provider: 'openai', baseUrl }).address.key).toBeUndefined();
  },
);

test("the generic key does not follow a model's name to another provider", () => {
  exportKeys('DEVSTATION');
  expect(() => resolveAddress({ provider: 'openai', model: 'anthropic/claude-opus-5-6' })).toThrow('ANTHROPIC_API_KEY');
});

test.each([
  [['OPENAI', 'ANTHROPIC'], { model: 'gpt-6-luna' }, 'openai', 'gpt-6-luna'],
  [['OPENAI', 'OPENROUTER'], { model: 'openai/gpt-6-luna' }, 'openai', 'gpt-6-luna'],
  [['OPENAI', 'OPENROUTER'], { model: 'anthropic/claude-x' }, 'openrouter', 'anthropic/claude-x'],
  [['OPENAI', 'GROQ'], { model: 'openai/gpt-oss-120b' }, 'groq', 'openai/gpt-oss-120b'],
  [['OPENROUTER'], { model: 'openrouter/auto' }, 'openrouter', 'openrouter/auto'],
  [['OPENAI'], { model: 'ollama/qwen3:8b' }, 'ollama', 'qwen3:8b'],
  [['OPENAI'], { provider: 'lmstudio', model: 'openai/gpt-oss-20b' }, 'lmstudio', 'openai/gpt-oss-20b'],
])('with keys %j, %j means %s and %s', (keys, settings, provider, model) => {
  exportKeys(...keys);
  expect(resolveAddress(settings)).toMatchObject({ address: { provider }, model });
});

test.each(['', '/', '/v1/', '/v1/chat/completions'])('completes a base URL that ends in %j', (end) => {
  for (const provider of ['anthropic', 'openai-compatible']) {
    expect(resolveAddress({ provider, baseUrl: `http://localhost:1${end}` }).address.baseUrl).toBe(
      'http://localhost:1/v1',
    );
  }
});

test.each([
  ['openai-compatible', 'openai', 'responses'],
  ['openai-compatible', 'anthropic', 'chat'],
  ['openai', 'groq', 'chat'],
])('%s at the address of %s speaks %s', (provider, service, protocol) => {
  expect(addresses.protocolAt(addresses.addressAt(provider, { baseUrl: presetOf(service).baseUrl }))).toBe(protocol);
});

const GATEWAY = 'https://gateway.example/v1';

test.each(['openai', 'anthropic', 'groq'])(
  'the key of %s follows the URL exported beside it, and only that',
  (provider) => {
    const name = provider.toUpperCase();
    exportKeys(name);
    vi.stubEnv(`${name}_BASE_URL`, GATEWAY);
    expect(resolveAddress({}).address).toMatchObject({ provider, baseUrl: GATEWAY, key: `key-of-${name}` });
    expect(() => resolveAddress({ baseUrl: presetOf(provider).baseUrl })).toThrow(`unset ${name}_BASE_URL`);
  },
);

test("a gateway's bearer token is sent as one, and never to Anthropic", () => {
  vi.stubEnv('ANTHROPIC_AUTH_TOKEN', 'token');
  expect(() => resolveAddress({ provider: 'anthropic' })).toThrow('no key');
  vi.stubEnv('ANTHROPIC_BASE_URL', GATEWAY);
  expect(addresses.headersFor(resolveAddress({}).address).authorization).toBe('Bearer token');
});

test('a stored key does not follow an exported URL', () => {
  const logins = [{ provider: 'openai', baseUrl: 'https://api.openai.com/v1', key: 'stored' }];
  expect(resolveAddress({}, logins).address.key).toBe('stored');
  vi.stubEnv('OPENAI_BASE_URL', GATEWAY);
  expect(resolveAddress({}, logins).address).toMatchObject({ baseUrl: GATEWAY, key: undefined });
});

test.each([
  ['0.0.0.0', 'http://localhost:11434/v1'],
  [':5000', 'http://localhost:5000/v1'],
  ['box.lan:5000', 'http://box.lan:5000/v1'],
  ['https://box.lan', 'https://box.lan/v1'],
])('OLLAMA_HOST=%s means %s', (host, baseUrl) => {
  vi.stubEnv('OLLAMA_HOST', host);
  expect(resolveAddress({ provider: 'ollama' }).address.baseUrl).toBe(baseUrl);
});

test.each([
  ['openai-compatible', { '/v1/models': { data: [{ id: 'm', max_model_len: 6000 }] } }, undefined],
  [
    'lmstudio',
    { '/api/v1/models': { models: [{ loaded_instances: [{ id: 'm', config: { context_length: 6000 } }] }] } },
    undefined,
  ],
  ['ollama', { '/api/show': { parameters: 'num_ctx 6000', capabilities: ['thinking'] } }, ['none', 'high']],
])("after a login to %s, the server's real window is known before any request", async (provider, routes, efforts) => {
  const server = await startModelServer([], { routes });
  onTestFinished(server.close);
  await storeLogin({ provider, baseUrl: server.url });
  const model = await resolveModel({ provider, model: 'm' });
  expect([model.contextWindow, model.efforts, server.requests]).toEqual([6000, efforts, []]);
});

test('a local model that is silent for half an hour is not cut off', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const slowly = async () => {
    await vi.advanceTimersByTimeAsync(30 * 60_000);
    return { text: 'At last.' };
  };
  const server = await startModelServer([slowly]);
  onTestFinished(() => server.close());
  const model = await resolveModel({ provider: 'openai-compatible', model: 'm', baseUrl: `${server.url}/v1` });
  const request = { system: 'Help.', tools: [], messages: [{ role: 'user', text: 'Hi' }], cacheKey: 'a' };
  expect((await model.complete(request, new AbortController().signal, () => {})).text).toBe('At last.');
  expect(server.requests).toHaveLength(1);
});
