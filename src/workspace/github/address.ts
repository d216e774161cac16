import { UserError } from '../../host/errors.ts';
import { REPOSITORY_NAME } from '../worktrees/place.ts';

/** Addresses without a final slash. `isOwn`: the environment's token is meant for this server. */
export type Server = { web: string; api: string; isOwn: boolean };

function variable(name: string): string | undefined {
  const value = process.env[name]?.trim().replace(/\/+$/, '');
  if (!value || (/^https?:\/\/[^@]+$/i.test(value) && URL.canParse(value))) return value || undefined;
  throw new UserError('settings', `${name} must be a URL such as https://github.example.com, with no password in it.`);
}

function apiOf(web: string): string {
  const { hostname, origin } = new URL(web);
  return /^github\.com$|\.ghe\.com$/.test(hostname) ? origin.replace('://', '://api.') : `${web}/api/v3`;
}

function ownServer(): Server {
  const api = variable('GITHUB_API_URL');
  const web =
    variable('GITHUB_SERVER_URL') ?? (api ? new URL(api).origin.replace('://api.', '://') : 'https://github.com');
  return { web, api: api ?? apiOf(web), isOwn: true };
}

/** The server at `host`, by default the one that the environment names. */
export function serverAt(host?: string): Server {
  const own = ownServer();
  if (!host || host === new URL(own.web).host) return own;
  if (!/^\w[\w.-]*(:\d+)?$/.test(host)) throw new UserError('usage', `"${host}" is not the name of a host.`);
  return { web: `https://${host}`, api: apiOf(`https://${host}`), isOwn: false };
}

/** Takes `owner/name`, the address of any page of a repository, or a clone address. */
export function parseRepository(typed: string): { server: Server; repository: string } {
  const text = typed.trim().replace(/^(?:ssh:\/\/)?git@([^:/]+)[:/]/, 'https://$1/');
  const address = /^[^/]+\.[^/]+\/[^/]+\/[^/]/.test(text) && !text.includes('://') ? `https://${text}` : text;
  const url = /^https?:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  const path = url ? url.pathname.split('/').slice(1, 3).join('/') : address.replace(/\/$/, '');
  const repository = path.replace(/\.git$/, '');
  if (REPOSITORY_NAME.test(repository)) return { server: serverAt(url?.host.replace(/^www\./, '')), repository };
  throw new UserError('usage', 'Name the repository as owner/name or by its URL: devstation repo owner/name "goal"');
}
