import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeJsonFile } from './json-file.ts';
import { personalFolder, type Workspace } from './paths.ts';

/** Something in a project's own files that could run a program, redirect a key or widen permissions. */
export type TrustItem = {
  /** Where it comes from, such as `.mcp.json`. */
  source: string;
  /** Trust holds for exactly this text. */
  content: string;
  /** What trusting it would allow, a line each. */
  allows: string[];
};

/** One file for each trusted item, outside the project. Its name is the digest of what was trusted, and where. */
async function recordOf({ root, project = root }: Workspace, { source, content }: TrustItem): Promise<string> {
  const { createHash } = await import('node:crypto');
  const digest = (text: string): string => createHash('sha256').update(text).digest('hex');
  return join(personalFolder(), 'trust', digest(project), `${digest(JSON.stringify([source, content]))}.json`);
}

export async function isTrusted(workspace: Workspace, item: TrustItem): Promise<boolean> {
  return existsSync(await recordOf(workspace, item));
}

export async function grantTrust(workspace: Workspace, item: TrustItem): Promise<void> {
  writeJsonFile(await recordOf(workspace, item), {
    workspace: workspace.root,
    source: item.source,
    allows: item.allows,
  });
}
