// Preloaded into the built program: a wait of half an hour or more takes a thousandth of that. Unlike with
// fast-clock.cjs, the sandbox keeps its time to start.
const { setTimeout } = globalThis;

globalThis.setTimeout = (callback, ms, ...rest) => setTimeout(callback, ms >= 1_800_000 ? ms / 1000 : ms, ...rest);
