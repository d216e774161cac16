import { setContext } from './context.ts';
import type { Runtime } from './runtime.ts';

/** Runs `request`, and once more with the fallback model if the first is out of quota or down. */
export async function withFallback<Result>(
  runtime: Runtime,
  signal: AbortSignal,
  request: () => Promise<Result>,
): Promise<Result> {
  const { model, conversation } = runtime;
  try {
    return await request();
  } catch (error) {
    const standIn = await runtime.fallBack(model, error);
    if (!standIn) throw error;
    runtime.model = standIn;
    // A helper has no edit tool to exchange.
    if (conversation.context?.tools.some(({ name }) => name === model.editTool)) await setContext(runtime, signal);
    return request();
  }
}
