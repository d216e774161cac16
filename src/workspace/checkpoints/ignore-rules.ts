import { join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { smallFile } from '../../host/lenient-read.ts';
import { gitFolderOf } from '../git-folder.ts';
import { splitPath } from './names.ts';

// Large and easily made again. A project without git has nothing else to say so.
const ALWAYS = 'node_modules/\n.venv/\n__pycache__/\n.DS_Store\n';

export type IgnoreRules = {
  ignores(path: string, isFolder: boolean): boolean;
  /** Reads the folder's `.gitignore` again when it is next needed. */
  forget(folder: string): void;
};

export function ignoreRules(root: string): IgnoreRules {
  const byFolder = new Map<string, Ignore | undefined>();

  function rulesOf(folder: string): Ignore | undefined {
    if (!byFolder.has(folder)) {
      const general = folder ? '' : `${ALWAYS}${smallFile(join(gitFolderOf(root), 'info/exclude'))}\n`;
      const text = general + smallFile(join(root, folder, '.gitignore'));
      byFolder.set(folder, text ? ignore({ ignorecase: false, allowRelativePaths: true }).add(text) : undefined);
    }
    return byFolder.get(folder);
  }

  return {
    ignores(path, isFolder) {
      for (let folder = path; folder; ) {
        [folder] = splitPath(folder);
        const verdict = rulesOf(folder)?.test(path.slice(folder ? folder.length + 1 : 0) + (isFolder ? '/' : ''));
        if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
      }
      return false;
    },
    forget: (folder) => void byFolder.delete(folder),
  };
}
