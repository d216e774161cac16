// What local servers can tell about themselves. Their real windows are nowhere in the compatible API.
import { UserError } from '../host/errors.ts';
import { httpFetch } from '../host/http.ts';
import { headersFor, rootOf } from './address.ts';
import { effortsIn, nearestEffort } from './catalogue.ts';
import type { Endpoint } from './endpoint.ts';
import { Transient } from './failure.ts';
import { parseObject } from './json.ts';

export type LocalServer = 'llama.cpp' | 'lmstudio' | 'ollama';

const PATIENCE_MS = 10_000;
// Room for real work. Ollama's own default is 4K on most machines, and a model's full window may not fit in memory.
const OLLAMA_WINDOW = 32_768;

/** Undefined when there is no answer: a gateway may hide these paths. */
async function ask<Answer>(
  endpoint: Endpoint,
  path: string,
  signal: AbortSignal,
  body?: object,
): Promise<Answer | undefined> {
  try {
    const response = await httpFetch(rootOf(endpoint) + path, {
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
      headers: headersFor(endpoint),
      signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]),
    });
    const text = await response.text();
    return response.ok ? (parseObject(text) as Answer) : undefined;
  } catch {
    return undefined;
  }
}

function limitWindow({ facts }: Endpoint, size?: number): void {
  if (size) facts.contextWindow = Math.min(size, facts.contextWindow ?? size);
}

/** Asks before the first request, so that a long history is made to fit rather than cut by the server. */
export async function learnWindow(endpoint: Endpoint): Promise<void> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  if (endpoint.protocol === 'ollama') {
    if (await inspectOllama(endpoint, signal)) endpoint.inspection = Promise.resolve();
  } else if (endpoint.provider === 'lmstudio') await inspectLmStudio(endpoint, signal);
  else await Promise.all([llamaCppProps(endpoint, signal), inspectVllm(endpoint, signal)]);
}

/** Runs after a server's first compatible reply, and throws if that reply cannot be trusted. */
export async function inspect(server: LocalServer, endpoint: Endpoint, signal: AbortSignal): Promise<void> {
  if (server === 'llama.cpp') return inspectLlamaCpp(endpoint, signal);
  if (server === 'lmstudio') return inspectLmStudio(endpoint, signal);
  if (!(await inspectOllama(endpoint, signal))) return;
  endpoint.protocol = 'ollama';
  throw new Transient("Switching to Ollama's own API, since its /v1 drops input silently", 0);
}

type Props = { default_generation_settings?: { n_ctx?: number }; chat_template_caps?: { supports_tools?: boolean } };

async function llamaCppProps(endpoint: Endpoint, signal: AbortSignal): Promise<Props | undefined> {
  const props = await ask<Props>(endpoint, '/props', signal);
  limitWindow(endpoint, props?.default_generation_settings?.n_ctx);
  return props;
}

async function inspectVllm(endpoint: Endpoint, signal: AbortSignal): Promise<void> {
  const list = await ask<{ data?: { id: string; max_model_len?: number }[] }>(endpoint, '/v1/models', signal);
  limitWindow(endpoint, list?.data?.find(({ id }) => id === endpoint.model)?.max_model_len);
}

async function inspectLlamaCpp(endpoint: Endpoint, signal: AbortSignal): Promise<void> {
  const props = await llamaCppProps(endpoint, signal);
  if (props?.chat_template_caps?.supports_tools !== false) return;
  throw new UserError(
    'provider',
    "This model's chat template has no tools, so llama.cpp hides them from it. Serve another model, or start " +
      'llama-server with --chat-template-file.',
  );
}

async function inspectLmStudio(endpoint: Endpoint, signal: AbortSignal): Promise<void> {
  type Models = { models?: { loaded_instances?: { id: string; config?: { context_length?: number } }[] }[] };
  const list = await ask<Models>(endpoint, '/api/v1/models', signal);
  const instances = list?.models?.flatMap((model) => model.loaded_instances ?? []);
  limitWindow(endpoint, instances?.find(({ id }) => id === endpoint.model)?.config?.context_length);
}

/** Chooses the window to ask Ollama for. False when its own API is out of reach. */
export async function inspectOllama(endpoint: Endpoint, signal: AbortSignal): Promise<boolean> {
  type Shown = { parameters?: string; capabilities?: string[]; model_info?: Record<string, unknown> };
  const { model, facts } = endpoint;
  const shown = await ask<Shown>(endpoint, '/api/show', signal, { model });
  if (!shown) return false;
  const running = await ask<{ models?: { name: string; context_length?: number }[] }>(endpoint, '/api/ps', signal);
  const loaded = running?.models?.find(({ name }) => name === model || name === `${model}:latest`)?.context_length;
  const inModelfile = Number(/^num_ctx\s+(\d+)/m.exec(shown.parameters ?? '')?.[1]);
  facts.contextWindow ??= Math.max(inModelfile || OLLAMA_WINDOW, loaded ?? 0);
  const info = shown.model_info ?? {};
  limitWindow(endpoint, Number(info[`${info['general.architecture']}.context_length`]));
  facts.textOnly = shown.capabilities?.includes('vision') === false;
  // Only gpt-oss has levels. Other models think or do not.
  facts.efforts ??= 'none high';
  if (shown.capabilities?.includes('thinking') === false) facts.efforts = '';
  endpoint.effort = nearestEffort(effortsIn(facts, 'ollama'), endpoint.effort);
  return true;
}
