// Stands between an agent and llama-server, so that every agent's tokens are counted by the server, in one way.
import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { text } from 'node:stream/consumers';

const TIMINGS = /"timings":(\{[^{}]*\})/g;

export async function startMeter(upstream) {
  let requests = [];
  const server = createServer(async (request, response) => {
    const { method, url } = request;
    const sent = await text(request).catch(() => '');
    // With counts in every chunk, a reply that the time cap cuts off is counted too.
    const body = sent && { ...JSON.parse(sent), timings_per_token: true };
    const record = { body, reply: '' };
    if (body) requests.push(record);
    const headers = { 'content-type': 'application/json' };
    const outgoing = send(upstream + url, { method, headers, agent: false }, (incoming) => {
      response.writeHead(incoming.statusCode, incoming.headers);
      incoming.on('data', (chunk) => (record.reply += chunk)).pipe(response);
    });
    outgoing.on('error', () => response.destroy()).end(body && JSON.stringify(body));
    response.on('close', () => outgoing.destroy());
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** What was asked since the last call. Whatever an agent left running is cut off. */
    take() {
      server.closeAllConnections();
      const usage = { input: 0, cached: 0, output: 0 };
      for (const { reply } of requests) {
        const counts = [...reply.matchAll(TIMINGS)].at(-1)?.[1] ?? '{}';
        const { cache_n: cached = 0, prompt_n: fresh = 0, predicted_n: output = 0 } = JSON.parse(counts);
        usage.input += cached + fresh;
        usage.cached += cached;
        usage.output += output;
      }
      const taken = { requests, usage };
      requests = [];
      return taken;
    },
  };
}
