import type { Workspace } from '../host/paths.ts';
import { createShell, type Shell, type Surroundings } from '../host/shell.ts';
import { HOME_CREDENTIALS } from '../policy/credentials.ts';
import { HOME_PROTECTED_PATHS, PROTECTED_PATHS } from '../policy/protected.ts';

/** A shell whose sandbox guards the same paths as the policy. */
export function guardedShell(
  workspace: Workspace,
  conversationId: string,
  sandbox: boolean,
  surroundings?: Surroundings,
  notify?: (text: string) => void,
): Shell {
  const guarded = { inWorkspace: PROTECTED_PATHS, inHome: HOME_PROTECTED_PATHS, credentials: HOME_CREDENTIALS };
  return createShell({ workspace, conversationId, sandbox, guarded, surroundings, notify });
}
