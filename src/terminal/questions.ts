import { questionScreen } from './keyboard.ts';
import type { AskOptions, Choice } from './questions/choice.ts';
import { canRedraw } from './style.ts';

export type { Choice };

/** Each question resolves with undefined when the user backs out or the signal aborts. */
export type Questions = {
  choose<Value>(message: string, choices: Choice<Value>[], options?: AskOptions<Value>): Promise<Value | undefined>;
  /** A numbered list that typing narrows. */
  pick<Value>(message: string, choices: Choice<Value>[], options?: AskOptions<Value>): Promise<Value | undefined>;
  text(message: string, options?: AskOptions<string>): Promise<string | undefined>;
};

/** Questions that are not `drawn` are plain lines. */
export function createQuestions(drawn = process.stdin.isTTY && canRedraw(questionScreen())): Questions {
  const plain = () => import('./questions/plain.ts');
  return {
    choose: async (...question) => (await (drawn ? import('./questions/choose.ts') : plain())).choose(...question),
    pick: async (...question) =>
      drawn ? (await import('./questions/pick.ts')).pick(...question) : (await plain()).choose(...question),
    text: async (...question) => (await (drawn ? import('./questions/text.ts') : plain())).text(...question),
  };
}
