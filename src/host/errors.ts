/** A failure that the user (or, from a tool, the model) can act on. The message names the cause and the fix. */
export class UserError extends Error {
  /** Stable and kebab-case; scripts see it. `auth`, `blocked` and `limit` also decide a run's outcome. */
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

const NO_PERMISSION = 'permission denied. Check its owner and permissions';
const SYSTEM_CAUSES: Record<string, string> = {
  EACCES: NO_PERMISSION,
  EPERM: NO_PERMISSION,
  EROFS: 'the folder is read-only. Work in a writable copy',
  ENOSPC: 'the disk is full. Free some space and try again',
  EDQUOT: 'the disk quota is used up. Free some space and try again',
  ENOENT: 'it does not exist',
  ENOTDIR: 'a part of that path is a file, not a folder',
  EISDIR: 'it is a folder, not a file',
};

/** One line for any thrown value, never a stack trace. */
export function describeError(error: unknown): { message: string; code: string } {
  if (error instanceof UserError) return { message: error.message, code: error.code };
  const cause = SYSTEM_CAUSES[errorCode(error) ?? ''];
  if (cause) {
    return { message: `Cannot use ${(error as NodeJS.ErrnoException).path ?? 'a file'}: ${cause}.`, code: 'file' };
  }
  return { message: error instanceof Error ? error.message : String(error), code: 'internal' };
}
