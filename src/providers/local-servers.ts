// What local servers can tell about themselves. Their real windows are nowhere in the compatible API.
import { UserError } from '../host/errors.ts';
import { httpFetch } from '../host/http.ts';
import { type Address, headersFor, rootOf } from './address.ts';
import type { Endpoint } from './endpoint.ts';
import { judge, refusalIn, Transient, unreachable, wrongAddress } from './failure.ts';
import { parseObject } from './history.ts';

export type LocalServer = 'llama.cpp' | 'lmstudio' | 'ollama';

const PATIENCE_MS = 10_000;
// Room for real work. Ollama's own default is 4K on most machines, and a model's full window may not fit in memory.
const OLLAMA_WINDOW = 32_768;

export async function servedModels(address: Address): Promise<{ name: string; contextWindow?: number }[]> {
  const init = { headers: headersFor(address), signal: AbortSignal.timeout(PATIENCE_MS) };
  const response = await httpFetch(`${address.baseUrl}/models`, init).catch((error) => {
    throw unreachable(address, error);
  });
  if (!response.ok) {
    const verdict = judge(await refusalIn(response), address);
    throw verdict instanceof UserError ? verdict : new UserError('provider', `${verdict.message}. Try again soon.`);
  }
  const list = parseObject(await response.text()) as { data?: { id: string; max_model_len?: number }[] } | undefined;
  if (!list) throw wrongAddress(address, '(it lists no models)');
  return (list.data ?? [])
    .filter(({ id }) => !/embed/i.test(id))
    .map(({ id, max_model_len }) => ({ name: id, contextWindow: max_model_len }));
}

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

/** Runs after a server's first compatible reply, and throws if that reply cannot be trusted. */
export async function inspect(server: LocalServer, endpoint: Endpoint, signal: AbortSignal): Promise<void> {
  if (server === 'llama.cpp') return inspectLlamaCpp(endpoint, signal);
  if (server === 'lmstudio') return inspectLmStudio(endpoint, signal);
  if (!(await inspectOllama(endpoint, signal))) return;
  endpoint.protocol = 'ollama';
  throw new Transient("Switching to Ollama's own API, since its /v1 drops input silently", 0);
}

async function inspectLlamaCpp(endpoint: Endpoint, signal: AbortSignal): Promise<void> {
  type Props = { default_generation_settings?: { n_ctx?: number }; chat_template_caps?: { supports_tools?: boolean } };
  const props = await ask<Props>(endpoint, '/props', signal);
  limitWindow(endpoint, props?.default_generation_settings?.n_ctx);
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
  if (shown.capabilities?.includes('thinking') === false) endpoint.effort = undefined;
  return true;
}
