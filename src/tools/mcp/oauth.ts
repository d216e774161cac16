import {
  type AuthProvider,
  auth,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { withLock } from '../../host/lock.ts';
import { fetchOverHttp } from './fetch.ts';
import { type Login, loginFolder, readLogin, saveLogin } from './logins.ts';

type Browser = { redirectUrl: string; state: string; visit(url: URL): void };

const refuse = (): never => {
  throw new UnauthorizedError();
};

/** Without a browser it can only renew `login`. What one issuer granted is never shown to another. */
export function oauthClient(url: string, login: Login, browser?: Browser): OAuthClientProvider {
  const redirectUrl = browser?.redirectUrl ?? 'http://127.0.0.1/callback';
  const isFor = (context?: { issuer: string }): boolean => !login.issuer || context?.issuer === login.issuer;
  let verifier = '';
  let discovery: OAuthDiscoveryState | undefined;
  return {
    redirectUrl,
    sdkLogger: {},
    clientMetadata: {
      client_name: 'devstation',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    state: () => browser?.state ?? refuse(),
    clientInformation: (context) => (isFor(context) ? login.client : refuse()),
    saveClientInformation(client) {
      login.client = client;
    },
    tokens: (context) => (isFor(context) ? login.tokens : undefined),
    saveTokens: (tokens, context) => saveLogin(url, Object.assign(login, { tokens, issuer: context?.issuer })),
    redirectToAuthorization: browser?.visit ?? refuse,
    saveCodeVerifier(value) {
      verifier = value;
    },
    codeVerifier: () => verifier,
    saveDiscoveryState(value) {
      discovery = value;
    },
    discoveryState: () => discovery,
    invalidateCredentials: browser ? undefined : refuse,
  };
}

/** Sends the stored token, and renews it when the server refuses it. It never opens a browser. */
export function storedLogin(url: string): AuthProvider {
  let sent: string | undefined;
  return {
    token: async () => (sent = readLogin(url).tokens?.access_token),
    async onUnauthorized({ response }) {
      const refused = sent ?? refuse();
      // A refresh token may work only once, and another call or another devstation may be using it.
      await withLock(loginFolder(url), async () => {
        const login = readLogin(url);
        if (login.tokens?.access_token !== refused) return;
        const { resourceMetadataUrl } = extractWWWAuthenticateParams(response);
        await auth(oauthClient(url, login), { serverUrl: url, resourceMetadataUrl, fetchFn: fetchOverHttp });
      });
    },
  };
}
