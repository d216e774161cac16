export type Choice<Value> = {
  value: Value;
  label: string;
  hint?: string;
  /** Picks it with one key. */
  key?: string;
};

export type AskOptions<Value> = {
  initial?: Value;
  signal?: AbortSignal;
  /** Erases the question once it is over, for a caller that shows the answer itself. */
  fleeting?: boolean;
};
