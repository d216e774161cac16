// The system's keychain, through its own program. A key travels on stdin and stdout, never on a command line.
import { execFile } from 'node:child_process';
import type { Workspace } from '../host/paths.ts';
import { childEnvironment } from '../host/secrets.ts';
import { findProgram } from '../host/shell/programs.ts';

export type Keychain = {
  /** Undefined when there is no keychain, it is locked, or it has no such key. */
  read(id: string): Promise<string | undefined>;
  /** Whether the key can now be read back. */
  write(id: string, key: string): Promise<boolean>;
  remove(id: string): Promise<void>;
};

type Call = { words: string; input?: string };
type Tool = { program: string; read(id: string): Call; write(id: string, key: string): Call; remove(id: string): Call };

const SECURITY: Tool = {
  program: 'security',
  read: (id) => ({ words: `find-generic-password -s devstation -a ${id} -w` }),
  write: (id, key) => ({ words: '-i', input: `add-generic-password -s devstation -a ${id} -w ${key}\n` }),
  remove: (id) => ({ words: `delete-generic-password -s devstation -a ${id}` }),
};

const SECRET_TOOL: Tool = {
  program: 'secret-tool',
  read: (id) => ({ words: `lookup service devstation account ${id}` }),
  write: (id, key) => ({ words: `store --label=devstation service devstation account ${id}`, input: key }),
  remove: (id) => ({ words: `clear service devstation account ${id}` }),
};

// Time for a person to unlock it.
const PATIENCE_MS = 60_000;

export function systemKeychain(workspace: Workspace): Keychain {
  const tool = process.platform === 'darwin' ? SECURITY : SECRET_TOOL;

  async function call({ words, input }: Call): Promise<string | undefined> {
    const program = findProgram(tool.program, workspace);
    if (!program) return undefined;
    // Cron leaves out the variable that leads to the user's session.
    const env = { XDG_RUNTIME_DIR: `/run/user/${process.getuid?.()}`, ...childEnvironment() };
    return new Promise((resolve) => {
      const child = execFile(program, words.split(' '), { cwd: '/', env, timeout: PATIENCE_MS }, (error, stdout) =>
        resolve(error ? undefined : stdout.trim() || undefined),
      );
      child.stdin?.on('error', () => {}).end(input);
    });
  }

  return {
    read: (id) => call(tool.read(id)),
    async write(id, key) {
      await call(tool.write(id, key));
      return (await call(tool.read(id))) === key;
    },
    remove: async (id) => void (await call(tool.remove(id))),
  };
}
