// The models that a server offers right now, with what it or the catalogue says about each.
import { UserError } from '../host/errors.ts';
import { httpFetch, timedOut } from '../host/http.ts';
import { type Address, headersFor } from './address.ts';
import { factsOf } from './catalogue.ts';
import { judge, Outage, refusalIn, unreachable, wrongAddress } from './failure.ts';
import { parseObject } from './json.ts';
import { presetOf } from './presets.ts';
import type { Price } from './price.ts';

export type ListedModel = { name: string; contextWindow?: number; price?: Price };

/** Each service has its own name for the window. */
const WINDOW_FIELDS = ['max_input_tokens', 'context_length', 'context_window', 'max_context_length', 'max_model_len'];
const NOT_FOR_CHAT =
  /embed|rerank|whisper|\btts\b|transcribe|moderation|dall-e|realtime|-(audio|image|ocr)\b|^(imagen|veo|sora|davinci|babbage)/i;
const PATIENCE_MS = 10_000;

type Entry = Record<string, unknown> & {
  id: string;
  pricing?: { prompt?: string; completion?: string };
  supported_parameters?: string[];
};

/** OpenRouter's, in dollars a token. Its routers have a negative one. */
function statedPrice({ pricing }: Entry): Price | undefined {
  const [input = -1, output = -1] = [pricing?.prompt, pricing?.completion].map((rate) =>
    Number((Number(rate) * 1e6).toPrecision(6)),
  );
  return input >= 0 && output >= 0 ? { input, output } : undefined;
}

async function describe(entry: Entry, { dialect }: Address): Promise<ListedModel> {
  const name = dialect === 'gemini' ? entry.id.replace(/^models\//, '') : entry.id;
  const known = await factsOf(dialect, name);
  const stated = WINDOW_FIELDS.map((field) => Number(entry[field])).find((size) => size > 0);
  const price = dialect === 'openrouter' ? statedPrice(entry) : undefined;
  return { name, contextWindow: stated ?? known.contextWindow, price: price ?? known.price };
}

const canWork = (entry: Entry | null): boolean =>
  typeof entry?.id === 'string' &&
  !NOT_FOR_CHAT.test(entry.id) &&
  entry.supported_parameters?.includes?.('tools') !== false;

/** In the server's order, with the provider's default first. */
export async function listModels(address: Address, signal = AbortSignal.timeout(PATIENCE_MS)): Promise<ListedModel[]> {
  const url = `${address.baseUrl}/models${address.provider === 'anthropic' ? '?limit=1000' : ''}`;
  const init = { headers: headersFor(address), signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]) };
  const fail = (error: unknown): never => {
    throw unreachable(address, init.signal.aborted ? timedOut('no list of models', PATIENCE_MS) : error);
  };
  const response = await httpFetch(url, init).catch(fail);
  if (!response.ok) {
    const verdict = judge(await refusalIn(response), address);
    throw verdict instanceof UserError ? verdict : new Outage('provider', verdict.message, 'Try again soon');
  }
  const list = parseObject(await response.text().catch(fail));
  if (!list) throw wrongAddress(address, '(it lists no models)');
  const entries = Array.isArray(list.data) ? (list.data as Entry[]).filter(canWork) : [];
  const models = await Promise.all(entries.map((entry) => describe(entry, address)));
  const isDefault = ({ name }: ListedModel): number => Number(name === presetOf(address.dialect).defaultModel);
  return models.sort((a, b) => isDefault(b) - isDefault(a));
}
