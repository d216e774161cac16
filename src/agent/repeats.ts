import type { ToolResult } from '../journal/events.ts';
import type { ToolCall } from '../journal/messages.ts';

/** A call that works may be a fair wait for something, so it gets more rope than one that fails. */
const FAILING = { tellAt: 3, stopAt: 5 };
const UNCHANGING = { tellAt: 6, stopAt: 12 };

export type RepeatGuard = {
  /** Counts a finished call, and returns what to tell the model, if anything. */
  count(call: ToolCall, result: ToolResult, couldChange: boolean): string | undefined;
  /** Set once the turn should stop. */
  stuckOn?: string;
};

export function createRepeatGuard(): RepeatGuard {
  const failures = new Map<string, number>();
  let streak = { key: '', text: '', length: 0 };

  const guard: RepeatGuard = {
    count(call, result, couldChange) {
      const key = `${call.name} ${call.arguments}`;
      const failed = Boolean(result.isError || result.command?.exitCode);
      const same = streak.key === key && streak.text === result.text;
      streak = { key, text: result.text, length: same ? streak.length + 1 : 1 };
      if (failed) failures.set(key, (failures.get(key) ?? 0) + 1);
      // Running the tests again after an edit is progress, not repetition.
      else if (couldChange) failures.clear();

      const [times, limits] = failed ? [failures.get(key) ?? 0, FAILING] : [streak.length, UNCHANGING];
      if (times >= limits.stopAt)
        guard.stuckOn = `the same ${failed ? 'failing ' : ''}${call.name} call ${times} times`;
      if (times < limits.tellAt) return undefined;
      const what = failed ? 'failed' : 'given the same result';
      return `This same call has now ${what} ${times} times. Do not repeat it: try another way, or stop and say what blocks you.`;
    },
  };
  return guard;
}
