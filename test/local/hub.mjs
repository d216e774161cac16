// A model hub on loopback. Like Hugging Face, it hands files over to a second server.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';

async function listen(handle) {
  const server = createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

/**
 * `files` maps `owner/repo/path` to its bytes. Each download takes the next of `hub.faults`:
 * { cutAfter } or { hangAfter } in bytes, { ignoreRange }, { corrupt } or { status }.
 */
export async function startHub(files) {
  const hub = { faults: [], downloads: [], tokens: [], claimedSize: undefined };

  const storage = await listen(({ url, headers }, response) => {
    const path = decodeURIComponent(url.slice(1));
    hub.downloads.push({ path, range: headers.range, token: headers.authorization });
    const { cutAfter, hangAfter, ignoreRange, corrupt, status } = hub.faults.shift() ?? {};
    if (status) return response.writeHead(status).end();
    const rest = Buffer.from(files[path].subarray(ignoreRange ? 0 : Number(/\d+/.exec(headers.range))));
    if (corrupt) rest[rest.length - 1] ^= 1;
    response.writeHead(ignoreRange ? 200 : 206, { 'content-length': rest.length });
    if (cutAfter) response.write(rest.subarray(0, cutAfter), () => response.socket.end());
    else if (hangAfter) response.write(rest.subarray(0, hangAfter));
    else response.end(rest);
  });

  const front = await listen(({ url, headers }, response) => {
    hub.tokens.push(headers.authorization);
    const [, repo] = /^\/api\/models\/(.+)\/tree\/main\?recursive=true$/.exec(url) ?? [];
    if (!repo) return response.writeHead(302, { location: storage.url + url.replace('/resolve/main', '') }).end();
    const listing = Object.entries(files)
      .filter(([path]) => path.startsWith(`${repo}/`))
      .map(([path, bytes]) => ({
        path: path.slice(repo.length + 1),
        lfs: { oid: createHash('sha256').update(bytes).digest('hex'), size: hub.claimedSize ?? bytes.length },
      }));
    if (listing.length === 0) response.writeHead(401).end('{"error":"Invalid username or password."}');
    else response.end(JSON.stringify(listing));
  });

  return Object.assign(hub, { url: front.url, close: () => [front, storage].map((server) => server.close()) });
}
