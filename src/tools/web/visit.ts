// Follows a URL to its page. Every hop passes the gate, and connects only to the addresses that were judged.
import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import { getProxyForUrl } from 'proxy-from-env';
import { errorCode, UserError } from '../../host/errors.ts';
import { hostOf } from '../../journal/hosts.ts';
import type { Effect } from '../../policy/effects.ts';
import type { RunContext } from '../tool.ts';
import { bareHost, isPrivateAddress, isPrivateHost, webUrl } from './address.ts';
import { type Answer, request, unreachable } from './request.ts';

type Fetch = Extract<Effect, { kind: 'fetch' }>;

const MOST_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS = {
  accept: 'text/markdown, text/html;q=0.9, */*;q=0.8',
  // A kept connection could lead to an address that was judged for an earlier call.
  connection: 'close',
};

/** Names that turned out to be private, so that the next call asks before it starts. */
const foundPrivate = new Set<string>();

/** Judged from the text alone: looking a name up would already carry it out to its owner's name server. */
export function fetchEffect(url: URL, named: ReadonlySet<string>): Fetch {
  const isPrivate = isPrivateHost(url) || foundPrivate.has(url.hostname);
  return { kind: 'fetch', url: url.href, named: named.has(hostOf(url.href)), isPrivate };
}

async function addressesOf(url: URL): Promise<LookupAddress[]> {
  try {
    return await lookup(bareHost(url), { all: true });
  } catch (error) {
    // Behind a proxy, often only the proxy can look names up.
    if (getProxyForUrl(url.href)) return [];
    throw unreachable(url, error);
  }
}

function pinnedTo(addresses: LookupAddress[]): LookupFunction {
  return (_name, { all }, done) =>
    process.nextTick(() => done(null, all ? addresses : (addresses[0]?.address ?? ''), addresses[0]?.family));
}

async function ask(effect: Fetch, { authorize }: RunContext): Promise<void> {
  await authorize(effect.url, [effect]).catch((error) => {
    if (errorCode(error) !== 'needs-approval') throw error;
    throw new UserError('web', `Not read: this leads to ${effect.url}, which needs approval. Call web with it to ask.`);
  });
}

/** `first` has passed the gate. `hosts` are all that did. */
export async function visit(
  first: Fetch,
  named: ReadonlySet<string>,
  context: RunContext,
): Promise<Answer & { url: URL; hosts: string[] }> {
  let url = new URL(first.url);
  const hosts = new Set([hostOf(url.href)]);
  // By origin: leave to read one local service is none for its neighbour on another port.
  const allowedPrivate = new Set(first.isPrivate ? [url.origin] : []);

  async function admit(effect: Fetch): Promise<void> {
    if (effect.isPrivate && allowedPrivate.has(url.origin)) return;
    await ask({ ...effect, named: effect.named || hosts.has(hostOf(effect.url)) }, context);
    hosts.add(hostOf(effect.url));
    if (effect.isPrivate) allowedPrivate.add(url.origin);
  }

  for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
    if (hop > 0) await admit(fetchEffect(url, named));
    const addresses = await addressesOf(url);
    if (addresses.some(({ address }) => isPrivateAddress(address))) {
      foundPrivate.add(url.hostname);
      await admit(fetchEffect(url, named));
    }
    const answer = await request(url, { headers: HEADERS, lookup: pinnedTo(addresses), signal: context.signal });
    const location = REDIRECTS.includes(answer.status) && answer.headers.get('location');
    if (!location) return { ...answer, url, hosts: [...hosts] };
    url = webUrl(location, url);
  }
  throw new UserError('web', `${first.url} redirects more than ${MOST_REDIRECTS} times.`);
}
