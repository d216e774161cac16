import { existsSync, mkdtempSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import querystring from 'node:querystring';
import { UserError } from '../../host/errors.ts';
import { git } from '../../host/git.ts';
import { isInside } from '../../host/paths.ts';
import { realPath } from '../../host/real-path.ts';
import { childEnvironment } from '../../host/secrets.ts';

const GIT_URL = /^(?:(?:https?|ssh|git|file):\/\/|\w[\w.-]*@[\w.-]+:)/;
/** A folder as a browser shows it on GitHub or GitLab. */
const PAGE_URL = /^(https?:\/\/[^/]+\/[^/]+\/.+?)(?:\/-)?\/(?:tree|blob)\/([^/]+)\/?(.*)$/;
const CONNECTION_VARIABLE = /^GIT_(SSH|SSL_|ASKPASS|PROXY_)/;

/** Skills are looked for in `path`. No link may lead out of `bound`. */
type Opened = { path: string; bound: string; close(): void };

async function clone(address: string, signal: AbortSignal): Promise<Opened> {
  const [, url = address, branch, folder = ''] = PAGE_URL.exec(address) ?? [];
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'devstation-skill-')));
  const close = (): void => rmSync(scratch, { recursive: true, force: true });
  const bound = join(scratch, /(\w[\w.-]*?)(?:\.git)?\/*$/.exec(url)?.[1] ?? 'skill');
  const env = {
    ...Object.fromEntries(Object.entries(childEnvironment()).filter(([name]) => CONNECTION_VARIABLE.test(name))),
    GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file',
    GIT_TERMINAL_PROMPT: '0',
  };
  try {
    const which = branch ? [`--branch=${branch}`] : [];
    await git(scratch, ['clone', '--quiet', '--depth=1', ...which, '--', url, bound], { env, signal });
    const path = realPath(bound, querystring.unescape(folder) || '.');
    if (isInside(bound, path) && existsSync(path)) return { path, bound, close };
    throw new UserError('skill', `The repository has no folder ${folder}. Check the URL.`);
  } catch (error) {
    close();
    throw error;
  }
}

/** A folder, a Markdown file or a git URL. */
export async function openSource(cwd: string, source: string, signal: AbortSignal): Promise<Opened> {
  if (GIT_URL.test(source)) return clone(source, signal);
  const path = realPath(cwd, source);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats)
    throw new UserError('usage', `${source} is neither a folder nor a git URL such as https://host/owner/name.`);
  return { path, bound: stats.isDirectory() ? path : dirname(path), close() {} };
}
