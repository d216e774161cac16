import { LIMITS } from './limits.ts';
import type { Patch } from './patch.ts';

/** Why a path is left as it is, in words that follow its name. */
export const CAUSES: Record<Patch['omitted'][number]['cause'], string> = {
  ignored: 'ignored, so no copy was kept',
  oversized: `larger than ${LIMITS.fileBytes / 2 ** 20} MB, so no copy was kept`,
  outgrown: `now larger than ${LIMITS.editedFileBytes / 2 ** 20} MB`,
  limit: 'past the limit of what a checkpoint copies',
  unreadable: 'not a readable, regular file',
  missing: 'its saved copy is gone',
  foreign: 'not a project file, and not recorded on this machine',
  moved: 'may be a moved file that has no other copy',
  outside: 'outside the workspace',
  edited: 'edited since, in the same place',
  deleted: 'deleted since',
  replaced: 'something else is there now',
  blocked: 'one of its folders is now a file or a link',
};
