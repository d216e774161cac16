import { work } from './loop.ts';
import { type Runtime, TurnEnd } from './runtime.ts';
import { outputLimitOf } from './size.ts';

const MOST_CHECKS = 5;
const CHECK_SECONDS = 1800;

/** Runs the user's check on work that the model calls done, and hands failures back until it passes. */
export async function holdToCheck(runtime: Runtime, command: string, signal: AbortSignal): Promise<void> {
  const failed = (why: string): TurnEnd => new TurnEnd('check-failed', `The check \`${command}\` still fails. ${why}`);
  const shell = await runtime.shell();
  for (let round = 1; ; round++) {
    runtime.emit({ type: 'check.started', command });
    const { exitCode, output, notes } = await shell.run(command, {
      mode: runtime.conversation.mode,
      needs: [],
      signal,
      timeoutSeconds: CHECK_SECONDS,
      outputLimit: outputLimitOf(runtime.model),
    });
    signal.throwIfAborted();
    runtime.record({ type: 'check.finished', command, exitCode, output });
    if (exitCode === 0) return;
    const ending =
      exitCode === null ? `timed out after ${CHECK_SECONDS / 60} minutes` : `failed with exit code ${exitCode}`;
    runtime.record({
      type: 'note',
      text: `You are not done: the check \`${command}\` ${ending}. Fix the cause, not the check.\n${[output, ...notes].join('\n')}`,
    });
    if (round === MOST_CHECKS) throw failed(`It ran ${MOST_CHECKS} times. Resume with a hint.`);
    await work(runtime, signal).catch((error) => {
      throw error instanceof TurnEnd && error.outcome === 'limit' ? failed(error.message) : error;
    });
  }
}
