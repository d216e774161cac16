import { createHash } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { resultsOf } from '../support/calls.mjs';
import { sendJson, startSite } from '../web/support.mjs';
import { answer } from './fake-server.mjs';
import { call, withServers } from './support.mjs';

function serve(kind, { method, body }, response, headers) {
  if (method !== 'POST') return response.writeHead(405).end();
  const reply = answer(kind, JSON.parse(body));
  if (!reply) return response.writeHead(202).end();
  if (kind === 'modern') return sendJson(response, reply, reply.error ? 400 : 200);
  response
    .writeHead(200, { 'content-type': 'text/event-stream', ...headers })
    .end(`data: ${JSON.stringify(reply)}\n\n`);
}

test('streamable HTTP in both revisions, with headers, a forgotten session and a redirect elsewhere', async () => {
  let session = 0;
  const elsewhere = await startSite((_request, response) => response.end());
  const site = await startSite((request, response) => {
    const { url, headers, body } = request;
    if (url === '/modern') return serve('modern', request, response);
    if (url === '/moved') return response.writeHead(307, { location: elsewhere.url }).end();
    if (headers.authorization !== 'Bearer team-0123456789') return response.writeHead(401).end();
    if (body.includes('"initialize"')) session++;
    if (body.includes('tools/call') && headers['mcp-session-id'] === '1') return response.writeHead(404).end();
    serve('small', request, response, { 'mcp-session-id': session });
  });
  const headers = { Authorization: 'Bearer ${TEAM}' };
  const servers = {
    team: { type: 'http', url: site.url, headers },
    modern: { url: `${site.url}/modern` },
    wrong: { url: site.url, headers: { Authorization: 'Bearer no' } },
    moved: { url: `${site.url}/moved`, headers },
  };
  const project = await withServers(servers, { env: { TEAM: 'team-0123456789' } });
  const results = await resultsOf(
    project,
    Object.keys(servers).map((name) => call(`${name}__look`)),
    '-y',
  );
  expect(results.map(({ text }) => text)).toEqual([
    'look got {}',
    'look got {}',
    expect.stringContaining('refused the Authorization header'),
    expect.stringContaining('HTTP 307'),
  ]);
  expect(elsewhere.requests).toEqual([]);
});

/** Checks PKCE, and takes each refresh token once. */
async function startIssuer() {
  const issuer = await startSite(({ url, body }, response) => {
    const form = new URLSearchParams(body);
    if (url === '/register') return sendJson(response, { ...JSON.parse(body), client_id: 'client' }, 201);
    if (url === '/token') {
      const proof = createHash('sha256')
        .update(form.get('code_verifier') ?? '')
        .digest('base64url');
      if (proof !== form.get('code') && form.get('refresh_token') !== `refresh-token-${issuer.serial}`) {
        return sendJson(response, { error: 'invalid_grant' }, 400);
      }
      issuer.token = `access-token-${++issuer.serial}`;
      const refresh_token = `refresh-token-${issuer.serial}`;
      return sendJson(response, { access_token: issuer.token, refresh_token, token_type: 'Bearer' });
    }
    sendJson(response, {
      issuer: issuer.url,
      authorization_endpoint: `${issuer.url}/authorize`,
      token_endpoint: `${issuer.url}/token`,
      registration_endpoint: `${issuer.url}/register`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
      authorization_response_iss_parameter_supported: true,
    });
  });
  return Object.assign(issuer, { serial: 0, token: 'none' });
}

/** Plays the user and the browser. */
async function logIn(project, iss) {
  const { output, done } = project.start(['mcp', 'login', 'team']);
  await expect.poll(() => output.stderr).toMatch(/authorize\?.*\n/);
  const asked = new URL(/http\S+/.exec(output.stderr)[0]).searchParams;
  const back = (state) =>
    fetch(`${asked.get('redirect_uri')}?${new URLSearchParams({ code: asked.get('code_challenge'), state, iss })}`);
  expect((await back('another')).status).toBe(400);
  await back(asked.get('state'));
  return done;
}

test('OAuth: log in, renew, keep tokens private and with their issuer, log out', async () => {
  const [first, second] = [await startIssuer(), await startIssuer()];
  let issuer = first;
  const site = await startSite((request, response) => {
    if (request.url === '/about')
      return sendJson(response, { resource: site.url, authorization_servers: [issuer.url] });
    if (request.headers.authorization === `Bearer ${issuer.token}`) return serve('small', request, response);
    response.writeHead(401, { 'www-authenticate': `Bearer resource_metadata="${site.url}/about"` }).end();
  });
  const project = await withServers({ team: { url: site.url, headers: { 'X-Team': 'ours' } } });
  const listed = async () => (await project.cli(['mcp', 'team'])).json;
  expect(await listed()).toMatchObject({ state: 'needs-login', error: expect.stringContaining('mcp login team') });
  expect((await logIn(project, second.url)).stderr).toMatch(/login failed.*issuer/i);
  expect((await logIn(project, first.url)).code).toBe(0);
  const logins = `${project.home}/.devstation/mcp/logins`;
  expect(statSync(`${logins}/${readdirSync(logins)[0]}/credentials.json`).mode & 0o777).toBe(0o600);

  first.token = 'expired';
  const [result] = await resultsOf(project, [call('team__look', { echo: 'access-token-2' })]);
  expect(first.serial).toBe(2);
  expect(result.text).toMatch(/^look got .*secret hidden/);
  expect(first.requests.filter(({ headers }) => headers['x-team'])).toEqual([]);

  issuer = second;
  expect((await listed()).state).toBe('needs-login');
  expect(second.requests.filter(({ method }) => method === 'POST')).toEqual([]);
  await project.cli(['mcp', 'logout', 'team']);
  expect(readdirSync(logins)).toEqual([]);
});
