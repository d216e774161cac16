// No Intl here: its first use costs more than a whole step of the agent.

export const plural = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;

export function formatCost(usd: number | null): string {
  if (usd === null) return 'cost unknown';
  if (usd > 0 && usd < 0.0001) return '<$0.0001';
  return `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
}

/** `950`, `5.2k`, `128k`, `1.2M`. */
export function formatTokens(count: number): string {
  if (count < 1000) return String(count);
  const [value, unit] = count < 999_500 ? [count / 1000, 'k'] : [count / 1e6, 'M'];
  return `${Number(value.toFixed(value < 100 ? 1 : 0))}${unit}`;
}

/** `0.4s`, `12s`, `3m 05s`, `2h 10m`. */
export function formatDuration(ms: number): string {
  if (ms < 9950) return `${Number((Math.max(0, ms) / 1000).toFixed(1))}s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const [count, large, small] = seconds < 3600 ? [seconds, 'm', 's'] : [Math.floor(seconds / 60), 'h', 'm'];
  return `${Math.floor(count / 60)}${large} ${String(count % 60).padStart(2, '0')}${small}`;
}

/** `just now`, `5m ago`, `3h ago`, `2d ago`, and after a month the date. */
export function formatAgo(time: string | number, now = Date.now()): string {
  const then = new Date(time);
  const minutes = Math.floor((now - then.getTime()) / 60_000);
  if (Number.isNaN(minutes)) return 'at an unknown time';
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes}m ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h ago`;
  return minutes < 31 * 24 * 60 ? `${Math.floor(minutes / (24 * 60))}d ago` : then.toISOString().slice(0, 10);
}
