/** `145 MB`, `5.7 GB`: decimal, as download sizes are given. */
export const formatBytes = (bytes: number): string =>
  bytes < 999.5e6 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
