// The embedded engine as one more protocol.
import { UserError } from '../../host/errors.ts';
import type { Effort } from '../../host/settings-schema.ts';
import type { Endpoint, Exchange } from '../endpoint.ts';
import { Transient } from '../failure.ts';
import { createSifter } from '../sifter.ts';
import { Crash, type Engine, withEngine } from './engine.ts';
import { installEngine } from './install.ts';
import type { Load } from './messages.ts';
import { sourceOf } from './source.ts';
import { fileOf } from './store.ts';

const THOUGHT_TOKENS: Partial<Record<Effort, number>> = { none: 0, low: 1024, medium: 4096 };

// Kept, since the endpoint's window is the wanted one only until the engine has named the real one.
const loads = new WeakMap<Endpoint, Load>();

function loadOf(endpoint: Endpoint): Load {
  const path = fileOf(sourceOf(endpoint.model));
  if (!path) throw new UserError('auth', `${endpoint.model} has been deleted. Run \`devstation login local\`.`);
  const load = loads.get(endpoint) ?? { type: 'load', path, contextWindow: endpoint.facts.contextWindow };
  loads.set(endpoint, load);
  return load;
}

export async function send(exchange: Exchange): Promise<void> {
  const { endpoint, signal } = exchange;
  await installEngine(signal);
  try {
    await withEngine(loadOf(endpoint), signal, (engine) => generate(engine, exchange));
    endpoint.hasAnswered = true;
  } catch (error) {
    // An engine that was working gets one fresh start. A second crash would only be followed by a third.
    if (!(error instanceof Crash) || !endpoint.hasAnswered || signal.aborted) throw error;
    endpoint.hasAnswered = false;
    throw new Transient('The local engine crashed and is starting again', 0);
  }
}

async function generate(engine: Engine, { endpoint, request, draft }: Exchange): Promise<void> {
  endpoint.facts.contextWindow = engine.contextWindow;
  const { system, tools, messages, maxOutput } = request;
  const thoughtTokens = endpoint.effort && THOUGHT_TOKENS[endpoint.effort];
  const sifter = createSifter(draft, tools);
  const reply = await engine.generate(
    { type: 'generate', system, tools, messages, maxOutput, thoughtTokens },
    (piece) => {
      if (piece.type === 'call') draft.startCall(piece.name);
      else if (piece.type === 'thought') draft.think(piece.text);
      else sifter.push(piece.text);
    },
  );
  for (const [index, call] of draft.calls.entries()) call.arguments = reply.arguments[index] ?? '';
  draft.stop = reply.wasCut ? 'length' : 'end';
  draft.tokens = { ...reply.tokens, written: 0 };
  sifter.finish();
  // The engine's record has no place for a call that was cut off, or that was recovered from the text.
  if (draft.calls.length === reply.arguments.length) draft.replay = reply.replay;
}
