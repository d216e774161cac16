import { UserError } from '../../host/errors.ts';
import { findWorkspace } from '../../host/paths.ts';
import { isTrusted } from '../../host/trust.ts';
import { gitConfigTrustItem } from '../git-config.ts';

/** Settings that no command of ours sets off. */
const IDLE = /\((alias|pager|difftool|mergetool|sequence|core\.(editor|pager|fsmonitor))\b[^() ]*\)$/i;

/** Checkouts, commits and merges start the filters and drivers in a repository's config, outside the sandbox. */
export async function requireTrustedGit(repository: string): Promise<void> {
  const workspace = findWorkspace(repository);
  const item = gitConfigTrustItem(workspace);
  const program = item?.allows.find((line) => !IDLE.test(line));
  if (!item || !program || (await isTrusted(workspace, item))) return;
  throw new UserError(
    'untrusted',
    `The git settings of ${repository} would ${program}. Review them there with \`devstation trust\`.`,
  );
}
