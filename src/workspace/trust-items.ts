import type { Workspace } from '../host/paths.ts';
import { settingsTrustItem } from '../host/settings.ts';
import type { TrustItem } from '../host/trust.ts';
import { gitConfigTrustItem } from './git-config.ts';
import { instructionTrustItems } from './instructions/sources.ts';
import { mcpTrustItems } from './mcp-config.ts';
import { skillTrustItems } from './skills/permissions.ts';

/** Everything in a project's own files that waits for `trust`, whether or not it has been given. */
export async function trustItems(workspace: Workspace): Promise<TrustItem[]> {
  const items = [
    await settingsTrustItem(workspace),
    gitConfigTrustItem(workspace),
    ...(await mcpTrustItems(workspace)),
  ];
  items.push(...(await instructionTrustItems(workspace)), ...(await skillTrustItems(workspace)));
  return items.filter((item) => item !== undefined);
}
