import { runInNewContext } from 'node:vm';

/** Fails work that never yields, which a test's own timeout cannot interrupt. */
export const withinSeconds = (seconds, work) => runInNewContext('work()', { work }, { timeout: seconds * 1000 });
