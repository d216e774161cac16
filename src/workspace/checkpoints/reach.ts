// A store can arrive with a clone. Its word is enough for the project's ordinary files, and for no others.
import { isAbsolute, resolve } from 'node:path';
import { displayPath, type Workspace } from '../../host/paths.ts';
import { grantTrust, isTrusted, type TrustItem } from '../../host/trust.ts';

// With the other spellings that Windows and macOS take for the same folders.
const RUNS_PROGRAMS = /(^|[\\/])(\.git|\.devstation|git~\d|devsta~\d)[. ]*([\\/:]|$)/i;
const INVISIBLE = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;

const isOrdinary = (workspace: Workspace, path: string): boolean =>
  !isAbsolute(path) &&
  path !== '.' &&
  displayPath(workspace, resolve(workspace.root, path)) === path &&
  !RUNS_PROGRAMS.test(path.replace(INVISIBLE, ''));

const permit = (path: string): TrustItem => ({
  source: 'checkpoints',
  content: path,
  allows: [`undo to write ${path}`],
});

/** Notes, outside the project, that the agent was allowed to write these paths on this machine. */
export async function vouchFor(workspace: Workspace, paths: string[]): Promise<void> {
  for (const path of paths) if (!isOrdinary(workspace, path)) await grantTrust(workspace, permit(path));
}

export const isInReach = async (workspace: Workspace, path: string): Promise<boolean> =>
  isOrdinary(workspace, path) || isTrusted(workspace, permit(path));
