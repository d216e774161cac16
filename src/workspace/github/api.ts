import * as v from 'valibot';
import { UserError } from '../../host/errors.ts';
import { describeNetworkError, type HttpResponse, httpFetch } from '../../host/http.ts';
import { parseRecord } from '../records.ts';
import type { Server } from './address.ts';
import { tokenFor } from './token.ts';

export type GitHub = Server & {
  token: string;
  signal: AbortSignal;
  /** A POST when there is a body. A refusal is a UserError whose code is `auth`, `blocked`, `not-found` or `github`. */
  call<Schema extends v.GenericSchema>(path: string, reply: Schema, body?: object): Promise<v.InferOutput<Schema>>;
};

const PATIENCE_MS = 60_000;
const MOST_REDIRECTS = 3;

const Complaint = v.object({
  message: v.string(),
  errors: v.fallback(v.array(v.object({ message: v.optional(v.string()), field: v.optional(v.string()) })), []),
});

function refusalOf({ status, headers }: HttpResponse, text: string): UserError {
  const { message = `status ${status}`, errors = [] } = parseRecord(Complaint, text) ?? {};
  const cause = [message, ...errors.map((error) => error.message ?? `${error.field} is not valid`)].join(': ');
  if (
    status === 429 ||
    headers.get('retry-after') ||
    (status === 403 && headers.get('x-ratelimit-remaining') === '0')
  ) {
    return new UserError('blocked', `GitHub is limiting requests (${cause}). Try again later.`);
  }
  if (status === 401 || status === 403) {
    const needs = 'It must be current, and may write contents and pull requests.';
    return new UserError('auth', `GitHub refused the token (${cause}). ${needs}`);
  }
  return new UserError(status === 404 ? 'not-found' : 'github', `GitHub refused the request (${cause}).`);
}

export async function connect(server: Server, signal: AbortSignal): Promise<GitHub> {
  const token = await tokenFor(server);
  const headers = {
    authorization: `Bearer ${token}`,
    accept: 'application/vnd.github+json',
    'content-type': 'application/json',
  };

  async function send(url: URL, body: string | undefined, redirects = 0): Promise<[HttpResponse, string]> {
    const inTime = AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]);
    const response = await httpFetch(url, { method: body ? 'POST' : 'GET', headers, body, signal: inTime });
    const text = await response.text();
    // A repository that was renamed or transferred.
    const moved = [301, 307].includes(response.status) && new URL(response.headers.get('location') ?? '', url);
    return moved && moved.origin === url.origin && redirects < MOST_REDIRECTS
      ? send(moved, body, redirects + 1)
      : [response, text];
  }

  return {
    ...server,
    token,
    signal,
    async call(path, reply, body) {
      const [response, text] = await send(new URL(server.api + path), body && JSON.stringify(body)).catch((error) => {
        throw new UserError('network', `Cannot reach ${server.api}: ${describeNetworkError(error, server.api)}.`);
      });
      if (!response.ok) throw refusalOf(response, text);
      const value = parseRecord(reply, text);
      if (value !== undefined) return value;
      throw new UserError('github', `${server.api} does not answer as GitHub does. Check GITHUB_API_URL.`);
    },
  };
}
