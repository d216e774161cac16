import { brotliDecompressSync, unzipSync } from 'node:zlib';
import { errorCode, UserError } from '../../host/errors.ts';
import { describeNetworkError, type HttpInit, type HttpResponse, httpFetch } from '../../host/http.ts';

export type Answer = Pick<HttpResponse, 'status' | 'ok' | 'headers'> & { bytes: Buffer };

const LARGEST_BODY = 5 * 2 ** 20;
const TIMEOUT_SECONDS = 30;

const tooLarge = (url: URL): UserError =>
  new UserError('web', `${url.href} is larger than the limit of 5 MB. Download it with a command instead.`);

async function bodyOf({ body, headers }: HttpResponse, url: URL): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > LARGEST_BODY) throw tooLarge(url);
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  const packing = headers.get('content-encoding')?.toLowerCase() ?? '';
  if (size === 0 || !/gzip|deflate|br/.test(packing)) return bytes;
  return (packing === 'br' ? brotliDecompressSync : unzipSync)(bytes, { maxOutputLength: LARGEST_BODY });
}

/** One request, within the limits of time and size. Redirects are left to the caller. */
export async function request(url: URL, init: HttpInit & { signal: AbortSignal }): Promise<Answer> {
  const deadline = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  try {
    const response = await httpFetch(url, {
      ...init,
      headers: { 'accept-encoding': 'gzip, br', ...init.headers },
      signal: AbortSignal.any([init.signal, deadline]),
    });
    return { ...response, bytes: await bodyOf(response, url) };
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (errorCode(error) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(url);
    throw unreachable(url, deadline.aborted ? new Error(`it took over ${TIMEOUT_SECONDS} seconds`) : error);
  }
}

export const unreachable = (url: URL, error: unknown): UserError =>
  new UserError('web', `Cannot read from ${url.host}: ${describeNetworkError(error, url.href)}.`);
