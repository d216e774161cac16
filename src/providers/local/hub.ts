// Hugging Face, or the mirror in HF_ENDPOINT.
import * as v from 'valibot';
import { UserError } from '../../host/errors.ts';
import { describeNetworkError, type HttpResponse, httpFetch } from '../../host/http.ts';
import { isInside } from '../../host/paths.ts';
import { type HubSource, modelsAmong, partsOf, pickModel } from './source.ts';
import { modelsPath } from './store.ts';

/** `path` is where it belongs on this computer. */
export type HubFile = { url: string; path: string; bytes: number; sha256: string };

const MOST_REDIRECTS = 5;
const LISTING_TIMEOUT_MS = 30_000;

const lfs = v.object({
  oid: v.pipe(v.string(), v.hexadecimal()),
  size: v.pipe(v.number(), v.safeInteger(), v.minValue(1)),
});
const listingSchema = v.array(v.object({ path: v.string(), lfs: v.nullish(lfs) }));

function hubUrl(): string {
  const url = process.env.HF_ENDPOINT?.trim().replace(/\/+$/, '') || 'https://huggingface.co';
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return url;
  throw new UserError('download', 'HF_ENDPOINT must be a URL such as https://huggingface.co.');
}

/** Follows redirects. The token goes to the hub only, not to the servers that it hands files over to. */
export async function hubFetch(address: string, signal: AbortSignal, range?: string): Promise<HttpResponse> {
  const token = process.env.HF_TOKEN?.trim();
  let url = new URL(address);
  for (let redirects = 0; ; redirects++) {
    const authorization = token && url.origin === new URL(hubUrl()).origin && { authorization: `Bearer ${token}` };
    const response = await httpFetch(url, { signal, headers: { ...authorization, ...(range && { range }) } });
    const location = response.headers.get('location');
    if (response.ok || !location || redirects === MOST_REDIRECTS) return response;
    response.body.destroy();
    url = new URL(location, url);
  }
}

async function listingOf(repo: string, signal: AbortSignal): Promise<v.InferOutput<typeof listingSchema>> {
  const hub = hubUrl();
  const patience = AbortSignal.any([signal, AbortSignal.timeout(LISTING_TIMEOUT_MS)]);
  const { status, text } = await hubFetch(`${hub}/api/models/${repo}/tree/main?recursive=true`, patience)
    .then(async (response) => ({ status: response.status, text: await response.text() }))
    .catch((error) => {
      signal.throwIfAborted();
      const cause = patience.aborted ? 'it did not answer' : describeNetworkError(error, hub);
      throw new UserError('download', `Cannot reach ${hub}: ${cause}. Try again, or set HF_ENDPOINT to a mirror.`);
    });
  const listing = v.safeParse(v.pipe(v.string(), v.parseJson(), listingSchema), text);
  if (listing.success) return listing.output;
  throw new UserError(
    'download',
    [401, 403, 404].includes(status)
      ? `${hub} has no public model ${repo}. Check the name; a private one needs HF_TOKEN.`
      : `${hub} sent no list of files for ${repo} (HTTP ${status}). Try again later, or check HF_ENDPOINT.`,
  );
}

export async function hubFiles({ repo, wanted }: HubSource, signal: AbortSignal): Promise<HubFile[]> {
  const files = new Map<string, HubFile>();
  for (const { path: name, lfs } of await listingOf(repo, signal)) {
    const path = modelsPath(repo, name);
    const url = `${hubUrl()}/${repo}/resolve/main/${name.split('/').map(encodeURIComponent).join('/')}`;
    if (lfs && isInside(modelsPath(repo), path)) files.set(name, { url, path, bytes: lfs.size, sha256: lfs.oid });
  }
  const first = pickModel([...files.keys()], wanted);
  if (first) return partsOf(first).flatMap((name) => files.get(name) ?? []);
  const offered = modelsAmong([...files.keys()]).slice(0, 12);
  throw new UserError(
    'download',
    offered.length === 0
      ? `${repo} holds no GGUF file. Choose a repository that does; their names usually end in -GGUF.`
      : `${repo} has no ${wanted ?? 'usual quantisation'}. Name one of its files as ${repo}/FILE: ${offered.join(', ')}.`,
  );
}
