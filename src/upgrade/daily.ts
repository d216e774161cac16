import { statSync } from 'node:fs';
import { join } from 'node:path';
import { writeJsonFile } from '../host/json-file.ts';
import { personalFolder } from '../host/paths.ts';
import type { Settings } from '../host/settings-schema.ts';

const DAY_MS = 24 * 3600_000;
const PATIENCE_MS = 30_000;

/** One line about a newer version, from at most one look a day. A failure is nobody's concern here. */
export async function dailyNews(settings: () => Promise<Settings>, signal: AbortSignal): Promise<string | undefined> {
  try {
    const stamp = join(personalFolder(), 'update-check.json');
    const lookedAt = statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const isUnwanted = process.env.CI || process.env.NO_UPDATE_NOTIFIER || !(await settings()).updateCheck;
    if (isUnwanted || Math.abs(Date.now() - lookedAt) < DAY_MS) return undefined;
    writeJsonFile(stamp, { lookedAt: new Date().toISOString() });
    const { findOffer, shortName } = await import('./origin.ts');
    const { isNewer, latest } = await findOffer(AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]));
    return isNewer
      ? `A newer devstation is available (${shortName(latest)}). Install it with \`devstation upgrade\`.`
      : undefined;
  } catch {
    return undefined;
  }
}
