import { execFile } from 'node:child_process';
import { dirname } from 'node:path';
import { UserError } from '../../host/errors.ts';
import { childEnvironment, registerSecret } from '../../host/secrets.ts';
import type { Server } from './address.ts';

const GH_PATIENCE_MS = 20_000;

function fromGh(host: string): Promise<string> {
  // From another folder, or Windows would find a program named gh in the project.
  const options = { cwd: dirname(process.execPath), env: childEnvironment(), timeout: GH_PATIENCE_MS };
  return new Promise((resolve) => {
    execFile('gh', ['auth', 'token', '--hostname', host], options, (error, output) =>
      resolve(error ? '' : output.trim()),
    );
  });
}

/** A host that only a URL or a journal names never gets the environment's token. */
export async function tokenFor({ web, isOwn }: Server): Promise<string> {
  const { host } = new URL(web);
  const given = isOwn && (process.env.GITHUB_TOKEN?.trim() || process.env.GH_TOKEN?.trim());
  const token = given || (await fromGh(host));
  registerSecret(token);
  if (/^[!-~]+$/.test(token)) return token;
  if (token) throw new UserError('auth', 'The GitHub token has a space or an odd character in it. Copy it again.');
  const variables = isOwn ? 'GITHUB_TOKEN' : `GITHUB_SERVER_URL=${web} and GITHUB_TOKEN`;
  throw new UserError('auth', `There is no token for ${host}. Set ${variables}, or run \`gh auth login -h ${host}\`.`);
}
