import { sep } from 'node:path';
import { HOME_CREDENTIALS, isCredentialName } from './credentials.ts';
import type { PolicyContext } from './finding.ts';
import { HOME_PROTECTED_PATHS, PROTECTED_PATHS, SETTINGS_PATHS } from './protected.ts';

type Place = 'credentials' | 'settings' | 'git' | 'protected' | 'workspace' | 'outside';

export const withSlashes = (path: string): string => path.replaceAll(sep, '/');

/** One spelling for the names that macOS or Windows take as the same file: `.ENV`, `.env.`, `.env::$DATA`. */
export function fold(path: string): string {
  return withSlashes(path)
    .toLowerCase()
    .replace(/::\$\w+(?=\/|$)/g, '')
    .replace(/(?<=[^. /])[. ]+(?=\/|$)/g, '');
}

/** The way from a folder down to a path, '' for the folder itself. Both are normalised and have forward slashes. */
export function routeFrom(folder: string, path: string): string | undefined {
  if (path === folder) return '';
  const prefix = folder.endsWith('/') ? folder : `${folder}/`;
  return path.startsWith(prefix) ? path.slice(prefix.length) : undefined;
}

export const holds = (folder: string, path: string): boolean =>
  routeFrom(withSlashes(folder), withSlashes(path)) !== undefined;

/** A test for whether a folded route is one of these paths or lies under one. */
function listing(paths: string[]): (route: string | undefined) => boolean {
  const prefixes = paths.map((path) => `${path.toLowerCase()}/`);
  return (route) => {
    const whole = `${route ?? ''}/`;
    return prefixes.some((prefix) => whole.startsWith(prefix));
  };
}

const isCredentialStore = listing(HOME_CREDENTIALS);
const isProtectedInWorkspace = listing(PROTECTED_PATHS);
const isProtectedInHome = listing(HOME_PROTECTED_PATHS);

export const isHomeCredential = (path: string, { home }: Pick<PolicyContext, 'home'>): boolean =>
  isCredentialStore(routeFrom(fold(home), fold(path)));

/** Whether a folder has one of the home folder's credential stores somewhere under it. */
export const holdsHomeCredentials = (folder: string, { home }: PolicyContext): boolean =>
  HOME_CREDENTIALS.some((entry) => holds(fold(folder), fold(`${home}/${entry}`)));

/** Letter case is ignored wherever that makes the answer stricter. */
export function placeOf(path: string, context: Pick<PolicyContext, 'root' | 'home' | 'personalFolder'>): Place {
  const folded = fold(path);
  const names = folded.split('/');
  if (isCredentialName(names.at(-1) ?? '') || isHomeCredential(path, context)) return 'credentials';
  if (/^\/proc\/.*\/environ$/.test(folded)) return 'credentials';

  const inside = holds(context.root, path);
  const personal = fold(context.personalFolder);
  // Worktrees lie in the personal folder and are workspaces like any other.
  if (holds(personal, folded) && !(inside && holds(personal, fold(context.root)))) return 'settings';
  const route = routeFrom(fold(context.root), folded);
  const parts = route?.split('/') ?? names;
  if (parts.some((name) => SETTINGS_PATHS.includes(name))) return 'settings';
  if (parts.includes('.git')) return 'git';
  if (!inside) return 'outside';
  const isProtected = isProtectedInWorkspace(route) || isProtectedInHome(routeFrom(fold(context.home), folded));
  return isProtected ? 'protected' : 'workspace';
}

/** A path as a reason shows it. */
export function shortPath(path: string, { root, home }: PolicyContext): string {
  const whole = withSlashes(path);
  const fromRoot = routeFrom(withSlashes(root), whole);
  if (fromRoot !== undefined) return fromRoot || '.';
  const fromHome = routeFrom(withSlashes(home), whole);
  return fromHome === undefined ? path : `~/${fromHome}`;
}
