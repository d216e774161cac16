export type Choice<Value> = { value: Value; label: string; hint?: string /** Picks it with one key. */; key?: string };

/** Each question resolves with undefined when the user backs out or the signal aborts. */
export type Questions = {
  choose<Value>(message: string, choices: Choice<Value>[], options?: AskOptions<Value>): Promise<Value | undefined>;
  /** A numbered list that typing narrows. */
  pick<Value>(message: string, choices: Choice<Value>[], options?: AskOptions<Value>): Promise<Value | undefined>;
  text(message: string, options?: AskOptions<string>): Promise<string | undefined>;
};

export type AskOptions<Value> = { initial?: Value; signal?: AbortSignal };
