// The gate sees only the folder where a search starts, so its rules for single files are applied here.
import { homedir } from 'node:os';
import { basename, join, sep } from 'node:path';
import { isInside, personalFolder } from '../../host/paths.ts';
import { realPath } from '../../host/real-path.ts';
import { HOME_CREDENTIALS, isCredentialName } from '../../policy/credentials.ts';
import { deniedReads } from '../../policy/rules.ts';
import type { ToolContext } from '../tool.ts';

type Site = Pick<ToolContext, 'workspace' | 'settings'>;

/** Tests an absolute path for a deny rule, and for a store of keys that a search from `start` would wander into. */
export function withheldFrom(
  start: string,
  { workspace: { root }, settings: { deny } }: Site,
): (path: string) => boolean {
  const home = realPath(root, homedir());
  const site = { deny, root, home, realPath: (path: string) => realPath(root, path) };
  // The gate asks before a search that starts inside one of these.
  const stores = [realPath(root, personalFolder()), ...HOME_CREDENTIALS.map((entry) => join(home, entry))].filter(
    (store) => store !== start && isInside(start, store),
  );
  const isDenied = deniedReads(site);
  return (path) => stores.some((store) => isInside(store, path)) || isDenied(path);
}

/** Tests a path from the root, with forward slashes. */
export function withheldFromIndex(site: Site): (path: string) => boolean {
  const { root } = site.workspace;
  const isWithheld = withheldFrom(root, site);
  const prefix = join(root, sep);
  return (path) => isCredentialName(basename(path)) || isWithheld(prefix + path.replaceAll('/', sep));
}
