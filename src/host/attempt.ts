/** For work that may fail without harm, such as saving a cache. Undefined when it threw. */
export function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
