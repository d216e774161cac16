// GitHub Enterprise on loopback: the REST API under /api/v3, and `git http-backend`. Both demand the token.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { scratchFolder } from '../support/project.mjs';
import { completeReply, faultsInRequest, operationFor } from './openapi.mjs';

export const TOKEN = 'ghp_0123456789abcdefghijklmnopqrstuvwxyz';
export const BASIC = Buffer.from(`x-access-token:${TOKEN}`).toString('base64');

/** Serves a copy of `project`'s repository as acme/widget. The token's user is `me`. */
export async function startGitHub(project, facts = {}) {
  const root = scratchFolder();
  const folderOf = (name) => join(root, `${name}.git`);
  const copy = (from, name) => project.git('clone', '-q', '--bare', from, folderOf(name));
  copy(project.root, 'acme/widget');
  const faults = [];

  const repository = (name) => ({
    full_name: name,
    default_branch: 'main',
    permissions: { admin: false, pull: true, push: true },
    ...(name === 'acme/widget' && facts),
  });
  const shown = ({ number }) => ({ number, html_url: `${github.url}/acme/widget/pull/${number}` });
  const openFor = (head) => github.pulls.filter((pull) => pull.head === head && !pull.closed);
  const invalid = (error) => [422, { message: 'Validation Failed', errors: [{ resource: 'PullRequest', ...error }] }];

  const handlers = {
    'repos/get': (name) => [200, repository(name)],
    'repos/list-branches': () => [200, [{ name: 'main' }]],
    'repos/create-fork'(name) {
      if (!existsSync(folderOf('me/widget'))) copy(folderOf(name), 'me/widget');
      return [202, repository('me/widget')];
    },
    'pulls/list': (_, { query }) => [200, openFor(query.get('head')).map(shown)],
    async 'pulls/create'(_, { body }) {
      await github.beforePull?.(body);
      const [owner, branch] = body.head.split(':');
      if (!github.git(['branch', '--list', branch], `${owner}/widget`))
        return invalid({ code: 'invalid', field: 'head' });
      if (openFor(body.head).length > 0) {
        return invalid({ code: 'custom', message: `A pull request already exists for ${body.head}.` });
      }
      const pull = { ...body, number: github.pulls.length + 1 };
      github.pulls.push(pull);
      return [201, shown(pull)];
    },
  };

  async function serveApi(req, res, url) {
    const path = url.pathname.replace('/api/v3', '');
    const name = path.split('/').slice(2, 4).join('/');
    if (name === 'acme/old-name') return res.writeHead(301, { location: req.url.replace('old-name', 'widget') }).end();
    const text = Buffer.concat(await req.toArray()).toString();
    const body = text && JSON.parse(text);
    const operation = operationFor(req.method, path);
    faults.push(...faultsInRequest(operation, url.searchParams, body));
    if (!req.headers['user-agent'] || req.headers.accept !== 'application/vnd.github+json') faults.push('headers');
    const refusal =
      (req.headers.authorization !== `Bearer ${TOKEN}` && [401, { message: 'Bad credentials' }]) ||
      (!existsSync(folderOf(name)) && [404, { message: 'Not Found' }]);
    const [status, given] = refusal || (await handlers[operation.operationId](name, { query: url.searchParams, body }));
    const { reply, faults: inReply } = completeReply(operation, status, given);
    faults.push(...inReply);
    res.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  }

  async function serveGit(req, res, { pathname, search }) {
    if (req.headers.authorization !== `Basic ${BASIC}`)
      return res.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    const name = pathname.slice(1, pathname.indexOf('.git'));
    if (req.url.includes('receive-pack') && !repository(name).permissions.push) return res.writeHead(403).end();
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: 'me',
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: req.method,
      CONTENT_TYPE: req.headers['content-type'] ?? '',
      HTTP_CONTENT_ENCODING: req.headers['content-encoding'] ?? '',
    };
    const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    req.pipe(backend.stdin.on('error', () => {}));
    const output = Buffer.concat(await backend.stdout.toArray());
    const end = output.indexOf('\r\n\r\n');
    const lines = output.toString('latin1', 0, end).split('\r\n');
    const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
    res.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(end + 4));
  }

  const http = createServer((req, res) => {
    const url = new URL(req.url, github.url);
    github.requests.push(`${req.method} ${url.pathname}`);
    (url.pathname.startsWith('/api/v3/') ? serveApi : serveGit)(req, res, url).catch((error) => {
      faults.push(error.stack);
      res.destroy();
    });
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    http.close().closeAllConnections();
    expect(faults, "departures from GitHub's API description").toEqual([]);
  });

  const github = {
    url: `http://127.0.0.1:${http.address().port}`,
    pulls: [],
    requests: [],
    folderOf,
    /** Awaited, when set, before a pull request is made. */
    beforePull: undefined,
    git: (args, name = 'acme/widget') =>
      execFileSync('git', args, { cwd: folderOf(name), env: project.env, encoding: 'utf8' }).trim(),
  };
  Object.assign(project.env, { GITHUB_SERVER_URL: github.url, GITHUB_TOKEN: TOKEN });
  return github;
}
