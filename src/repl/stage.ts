// The screen as the session's work uses it: things to say, and questions that borrow the terminal one at a time.
import { describeError } from '../host/errors.ts';
import { maskSecrets } from '../host/secrets.ts';
import { inert } from '../terminal/inert.ts';
import { columnsOf } from '../terminal/live-region.ts';
import { createQuestions, type Questions } from '../terminal/questions.ts';
import { canRedraw } from '../terminal/style.ts';
import { userLines } from '../terminal/transcript/entries.ts';
import { type Look, lookOf, marked } from '../terminal/transcript/look.ts';
import type { View } from '../terminal/view.ts';

export type Stage = {
  /** Told when a question opens and, without text, when it closes. */
  onQuestion?(message?: string): void;
  view: View;
  questions: Questions;
  /** Keeps the view off the terminal while `work` has it. */
  aside<Result>(work: () => Promise<Result>): Promise<Result>;
  /** A paragraph that is already inert. */
  say(text: string): void;
  /** A line that was typed at the prompt, and that no event will show. */
  echo(text: string): void;
  complain(error: unknown): void;
  clear(): Promise<void>;
};

export const isFullSession = (): boolean => process.stdin.isTTY && canRedraw(process.stdout);

export const look = (): Look => lookOf(columnsOf(process.stdout), !canRedraw(process.stdout));

/** Scrolls what is on the screen into the scrollback. Erasing it instead would lose it in some terminals. */
export function clearScreen(): void {
  process.stdout.write(`${'\n'.repeat((process.stdout.rows || 24) - 1)}\x1b[H`);
}

/** `signal` ends the questions that have none of their own. */
export function createStage(view: View, signal: AbortSignal): Stage {
  const asked = createQuestions(isFullSession());
  const say = (text: string): void => view.print(`${maskSecrets(text.trimEnd())}\n\n`);
  let borrowed: Promise<unknown> = Promise.resolve();

  function aside<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = borrowed.then(view.suspend).then(work).finally(view.resume);
    borrowed = result.catch(() => {});
    return result;
  }

  const ask = <Answer>(message: string, question: () => Promise<Answer>): Promise<Answer> =>
    aside(() => {
      stage.onQuestion?.(message);
      return question().finally(() => stage.onQuestion?.());
    });

  const stage: Stage = {
    view,
    aside,
    say,
    questions: {
      choose: (message, choices, options) => ask(message, () => asked.choose(message, choices, { signal, ...options })),
      pick: (message, choices, options) => ask(message, () => asked.pick(message, choices, { signal, ...options })),
      text: (message, options) => ask(message, () => asked.text(message, { signal, ...options })),
    },
    echo(text) {
      if (isFullSession()) say(userLines({ type: 'user.message', ts: '', text }, look()).join('\n'));
    },
    complain: (error) => say(marked(look().marks.error, inert(describeError(error).message), look()).join('\n')),
    async clear() {
      if (isFullSession()) await aside(async () => clearScreen());
    },
  };
  return stage;
}
