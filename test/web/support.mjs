import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** A loopback server. `handle` gets each request with its `body`; `requests` lists them. */
export async function startSite(handle) {
  const requests = [];
  const http = createServer(async (request, response) => {
    request.body = Buffer.concat(await request.toArray()).toString();
    requests.push(request);
    await handle(request, response);
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void http.close().closeAllConnections());
  const { port } = http.address();
  return { url: `http://127.0.0.1:${port}`, port, requests };
}

export const sendJson = (response, value, status = 200, headers = {}) =>
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
