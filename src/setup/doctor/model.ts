// A whole round trip: the model calls a tool, reads its result and answers.
import { UserError } from '../../host/errors.ts';
import type { Settings } from '../../host/settings-schema.ts';
import type { Reply } from '../../journal/events.ts';
import type { Message } from '../../journal/messages.ts';
import { PATIENCE } from '../../providers/endpoint.ts';
import type { Model } from '../../providers/model.ts';
import { resolveFallback, resolveModel } from '../../providers/resolve.ts';
import { formatDuration, formatTokens } from '../../terminal/format.ts';
import { CHECK_IDLE_SECONDS } from '../trial.ts';
import { broken, type Check, type Finding, ok, warning } from './finding.ts';

const SMALLEST_WINDOW = 16_000;
const CODE = '4817';
const TOOL = {
  name: 'get_code',
  description: 'Returns the code of a door.',
  parameters: { type: 'object', properties: { door: { type: 'string' } }, required: ['door'] },
};
const ANOTHER = 'Choose a model that is trained for tools with `devstation models`.';

async function roundTrip(model: Model, signal: AbortSignal): Promise<Finding> {
  const began = Date.now();
  const messages: Message[] = [{ role: 'user', text: 'Call get_code for the front door, then tell me the code.' }];
  async function ask(): Promise<Reply> {
    const maxOutput = Math.min(model.maxOutput, 2048);
    const request = { system: 'Use the tool.', tools: [TOOL], messages, cacheKey: 'doctor', maxOutput };
    const reply = await model.complete(request, signal, () => {});
    signal.throwIfAborted();
    return reply;
  }
  const name = `${model.name} (${model.provider})`;
  const { text, calls, replay } = await ask();
  if (!calls.some((call) => call.name === TOOL.name)) return broken(`${name} answers, but made no tool call`, ANOTHER);
  messages.push({ role: 'assistant', text, calls, replay });
  for (const { id } of calls) messages.push({ role: 'tool', callId: id, text: CODE });
  if (!(await ask()).text.includes(CODE)) return warning(`${name} called a tool, but did not use its result`, ANOTHER);

  const window = model.contextWindow ? `a window of ${formatTokens(model.contextWindow)}` : 'an unknown window';
  if ((model.contextWindow ?? SMALLEST_WINDOW) < SMALLEST_WINDOW) {
    const fix = 'Load it with 32k or more (`llama-server -c 32768`), or raise the contextWindow setting.';
    return warning(`${name} works, but ${window} is little room for real work`, fix);
  }
  return ok(
    `${name} called a tool and answered in ${formatDuration(Math.max(100, Date.now() - began))}, with ${window}`,
  );
}

const unreadable = (): never => {
  throw new UserError('settings', 'Not tried, since the settings cannot be read. Fix those first.');
};

const hurried = (settings: Settings): Settings => ({
  ...settings,
  idleTimeout: settings.idleTimeout ?? CHECK_IDLE_SECONDS,
});

export const checkModel: Check = async ({ settings, signal }) =>
  roundTrip(await resolveModel(await settings().then(hurried, unreadable), PATIENCE.short), signal);

export const checkFallback: Check = async (context) => {
  const settings = await context.settings().then(hurried, () => undefined);
  return settings?.fallbackModel ? roundTrip(await resolveFallback(settings, PATIENCE.short), context.signal) : [];
};
