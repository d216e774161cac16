import { isCheckpointCopy } from './credentials.ts';
import type { Finding, PolicyContext } from './finding.ts';
import { fold, holds, isHomeCredential, placeOf, shortPath } from './places.ts';

/** Harmless to the history, unlike the rest of `.git`. */
const GIT_EXTRAS = /\/\.git\/(config$|hooks\/|info\/|.*\.lock$)/;
/** Text for the model, which grants nothing by itself. */
const NOTES = /\/\.devstation\/(memory\.md$|skills\/)/;

export function readFinding(path: string, context: PolicyContext): Finding {
  const subject = { kind: 'read', path } as const;
  const name = shortPath(path, context);
  const place = placeOf(path, context);
  if (place === 'credentials') {
    const needs = isHomeCredential(path, context) ? (['outside'] as const) : [];
    return { risk: 'critical', reason: `reads credentials (${name})`, needs: [...needs], subject, reveals: path };
  }
  if (isCheckpointCopy(path))
    return { risk: 'critical', reason: "reads a checkpoint's copies, which may hold credentials", subject };
  if ([context.root, ...context.readable].some((folder) => holds(folder, path))) {
    return { risk: 'read', reason: 'only reads', subject };
  }
  // Personal settings can hold the tokens of MCP servers.
  if (place === 'settings' && /\/\.?(config|mcp)\.json$/.test(fold(path))) {
    return { risk: 'critical', reason: `reads devstation's own settings (${name})`, needs: ['outside'], subject };
  }
  return { risk: 'gated', reason: `reads outside the workspace (${name})`, subject };
}

/** The user chose which folders an MCP server reaches, so only credentials and deny rules stand in its way. */
export function serverFileFinding(path: string, context: PolicyContext): Finding {
  const { risk, reason, subject, reveals } = readFinding(path, context);
  return risk === 'critical' ? { risk, reason, subject, reveals } : { risk: 'read', reason: 'only reads', subject };
}

export function writeFinding(path: string, context: PolicyContext, verb = 'changes'): Finding {
  const subject = { kind: 'edit', path } as const;
  const beyondSandbox = (risk: Finding['risk'], what: string): Finding => ({
    risk,
    reason: `${verb} ${what} (${shortPath(path, context)})`,
    needs: ['outside'],
    subject,
  });
  switch (placeOf(path, context)) {
    case 'credentials': {
      const finding = beyondSandbox('critical', 'credentials');
      return holds(context.root, path) && !isHomeCredential(path, context) ? { ...finding, needs: [] } : finding;
    }
    case 'settings':
      return NOTES.test(fold(path))
        ? beyondSandbox('gated', "devstation's instructions")
        : beyondSandbox('critical', "devstation's own settings");
    case 'git':
      return beyondSandbox(GIT_EXTRAS.test(fold(path)) ? 'gated' : 'critical', "git's own files");
    case 'protected':
      return beyondSandbox('gated', 'a file that can run code later');
    case 'outside':
      return beyondSandbox('gated', 'a path outside the workspace');
    case 'workspace':
      return { risk: 'workspace', reason: `${verb} ${shortPath(path, context)}`, subject };
  }
}
