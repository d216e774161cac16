// Instructions and skills reach the model unasked, so a link or an import in a clone must not lead to just any file.
import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, relative } from 'node:path';
import { UserError } from '../../host/errors.ts';
import { displayPath, isInside, personalFolder, type Workspace } from '../../host/paths.ts';
import { realPath } from '../../host/real-path.ts';
import { decodeText } from '../../host/text.ts';
import { isTrusted, type TrustItem } from '../../host/trust.ts';
import { placeOf, withSlashes } from '../../policy/places.ts';
import { denyingRule } from '../../policy/rules.ts';

const LARGEST_FILE = 256_000;

/** `real` is where `from` leads. `mayLeave`: the user, not the project, chose a file outside the project. */
type Reach = { from: string; real: string; mayLeave: boolean };

/** Throws a UserError whose message is the cause, unless the file may be sent to the model. */
export type Guard = (reach: Reach) => Promise<void>;

/** A path that both people and the `read` tool understand. */
export function shownPath({ root, cwd }: Workspace, path: string): string {
  if (isInside(root, path)) return withSlashes(relative(cwd, path)) || '.';
  return isInside(homedir(), path) ? `~/${withSlashes(relative(homedir(), path))}` : path;
}

function siteOf({ root, cwd, project = root }: Workspace) {
  const real = (path: string): string => realPath(cwd, path);
  return { root, project, home: real(homedir()), personalFolder: real(personalFolder()), realPath: real };
}

function hazardOf({ real, mayLeave }: Reach, site: ReturnType<typeof siteOf>): string | undefined {
  const place = placeOf(real, site);
  const isSettings = place === 'settings' && !/\.md$/i.test(real);
  if (place === 'credentials' || place === 'git' || isSettings || basename(real) === '.npmrc') {
    return 'may hold credentials';
  }
  return mayLeave || isInside(site.root, real) || isInside(site.project, real) ? undefined : 'is outside the project';
}

/** The same in a worktree as in the main checkout, so that trust holds for both. */
export function trustName(workspace: Workspace, path: string): string {
  const { root, project = root } = workspace;
  return displayPath({ ...workspace, root: isInside(root, path) ? root : project }, path);
}

/** Trust is for the path, since a file of the user's own may change. */
function itemFor(workspace: Workspace, { from, real }: Reach, hazard: string): TrustItem {
  const allows = [`send ${shownPath(workspace, real)}, which ${hazard}, to the model`];
  return { source: trustName(workspace, from), content: real, allows };
}

export function createGuard(workspace: Workspace, deny: string[]): Guard {
  const site = { ...siteOf(workspace), deny };
  return async (reach) => {
    const rule = denyingRule({ kind: 'read', path: reach.real }, site);
    if (rule) throw new UserError('refused', `the deny rule "${rule}" forbids reading it.`);
    const hazard = hazardOf(reach, site);
    if (!hazard || (await isTrusted(workspace, itemFor(workspace, reach, hazard)))) return;
    throw new UserError('untrusted', `${shownPath(workspace, reach.real)} ${hazard}. Run \`trust\` to allow it.`);
  };
}

/** For `trust`: stops nothing, and adds what would have been stopped to `items`. */
export function collectingGuard(workspace: Workspace, items: TrustItem[]): Guard {
  const site = siteOf(workspace);
  return async (reach) => {
    const hazard = hazardOf(reach, site);
    if (hazard) items.push(itemFor(workspace, reach, hazard));
  };
}

/** With LF line endings. The message of what it throws is a cause. */
export async function readProse(path: string): Promise<string> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UserError('file', 'it is a link to nothing.');
  if (!stats.isFile()) throw new UserError('file', 'it is not a regular file.');
  if (stats.size > LARGEST_FILE) throw new UserError('file', `it is larger than ${LARGEST_FILE / 1000} kB.`);
  const text = await decodeText(readFileSync(path));
  if (text.includes('\0')) throw new UserError('file', 'it is not text.');
  return text.replace(/\r\n?/g, '\n');
}
