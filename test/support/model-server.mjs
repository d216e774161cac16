// A scripted model server on loopback. It speaks Chat Completions, Responses and Anthropic Messages,
// records every request, and refuses (400, and a line in `refusals`) what the real services refuse.
//
//   const server = await startModelServer([{ shell: 'ls' }, { text: 'Done.' }]);
//
// Steps, one per request. Once they run out, the reply is a short text.
//   { text, chunk?, perSecond?, reasoning? }   deltas of `chunk` characters, optionally paced
//   { shell }                       a call to whichever shell tool the client offers
//   { tool, args, id? }             a call; a string in `args` is sent as it is, valid JSON or not
//   { calls: [...] }                several of either; text and reasoning may come with calls
//   { status, headers?, body? }     an HTTP error
//   { sse, chunk? }                 a recorded stream, in pieces of `chunk` bytes
//   (request) => step               chosen on arrival; may be async, to hold the reply
// A step may add:
//   delayMs, usage: { input, cached, written, output }, stop: 'length' | 'refusal' | 'pause'
//   dropAfter, endAfter, errorAfter: n   cut the connection, end the body or send `error` after n text deltas
//   hangAfter: n, until?, keepAliveMs?   fall silent after n text deltas, until that promise settles
//   callShape: 'no-index' | 'index-zero' | 'no-id', finishReason      Chat Completions only
//
// Options, given at the start or to `configure`:
//   contextWindow   refuse larger requests, and report usage at four characters a token
//   dialect         'deepseek' | 'gemini' | 'groq' | 'mistral' | 'openrouter': that service's own rules
//   images: false   refuse images as a text-only model does (not listed in `refusals`)
//   efforts         the only levels that it takes (others are not listed in `refusals`)
//   tokensPerMinute refuse a request whose input and cap together are more, as Groq does
//   routes          { '/api/ps': body | (request) => body } for other paths
//   strict: false   refuse nothing
//   sideRequests    answer titles and the like from outside the script; see `isMain`
//   tls, port       { key, cert }, and a fixed port for a private network; at the start only
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { chat } from './model-server/chat.mjs';
import { messages } from './model-server/messages.mjs';
import { responses } from './model-server/responses.mjs';
import { capOf, effortOf, hasImage, malformedText } from './model-server/rules.mjs';
import { replayStream, sendJson, streamReply } from './model-server/wire.mjs';

const PROTOCOLS = { chat, responses, messages };
const SHELL_TOOL = /^(bash|shell|shell_command|exec_command|run_shell_command)$/i;

export async function startModelServer(script = [], { tls, port = 0, ...initial } = {}) {
  const options = { strict: true, ...initial };
  // What the server has handed out and expects back: reasoning by call id, item id or signature.
  const issued = new Map();
  let steps;
  let pendingCall;
  let serial = 0;

  async function handle(req, res) {
    const at = performance.now();
    try {
      const raw = Buffer.concat(await req.toArray()).toString();
      const path = req.url.split('?')[0];
      const protocol = Object.keys(PROTOCOLS).find((name) => path.endsWith(PROTOCOLS[name].path));
      const request = { at, method: req.method, path, headers: req.headers, port: req.socket.remotePort, raw };
      if (protocol && req.method === 'POST') await answer({ ...request, protocol, body: JSON.parse(raw) }, res);
      else await answerOther(request, res);
    } catch (error) {
      if (req.complete) server.refusals.push(`the server failed: ${error.stack}`);
      server.errors.push(error);
      res.destroy();
    }
  }

  async function answerOther(request, res) {
    server.other.push(request);
    const route = options.routes?.[request.path];
    if (route) sendJson(res, 200, typeof route === 'function' ? await route(request) : route);
    else if (request.path.endsWith('/count_tokens')) sendJson(res, 200, { input_tokens: 100 });
    else sendJson(res, 404, { error: { message: 'not found' } });
  }

  // Other agents ask for titles and suggestions too. A main request offers a shell and carries the last call's result.
  function isMain(request) {
    if (steps.length === 0) return false;
    if (!options.sideRequests) return true;
    return Boolean(shellToolOf(request.body)) && (!pendingCall || request.raw.includes(pendingCall));
  }

  function refusalOf(request) {
    const protocol = PROTOCOLS[request.protocol];
    const fault = options.strict && (malformedText(request) ?? protocol.faultIn(request, { ...options, issued }));
    if (fault) {
      server.refusals.push(`${request.protocol}: ${fault}`);
      return protocol.error(fault);
    }
    if (options.images === false && hasImage(request)) return protocol.error('This model does not support image input');
    const effort = effortOf(request.body);
    if (effort && options.efforts?.includes(effort) === false) return protocol.error(`Unsupported effort: ${effort}`);
    if (tokensIn(request) > options.contextWindow) return protocol.overflow(tokensIn(request), options.contextWindow);
  }

  async function answer(request, res) {
    server.requests.push(request);
    const refusal = refusalOf(request);
    if (refusal) return sendJson(res, 400, refusal);
    const requested = tokensIn(request) + (capOf(request.body) ?? 0);
    if (requested > options.tokensPerMinute) {
      const message = `Request too large on tokens per minute (TPM): Limit ${options.tokensPerMinute}, Requested ${requested}`;
      return sendJson(res, 413, { error: { message, type: 'tokens', code: 'rate_limit_exceeded' } });
    }

    const main = isMain(request);
    (main ? server.main : server.side).push(request);
    let step = main ? steps.shift() : { text: options.sideRequests ? 'Side reply' : 'The script has ended.' };
    if (typeof step === 'function') step = await step(request);
    if (step.delayMs) await sleep(step.delayMs);
    if (step.sse) return replayStream(res, step, request);
    const protocol = PROTOCOLS[request.protocol];
    if (step.status) return sendJson(res, step.status, step.body ?? protocol.error('scripted error'), step.headers);

    const turn = turnOf(step, request);
    if (main) pendingCall = turn.calls.at(-1)?.id;
    const reply = protocol.reply(turn, request.body, { ...options, issued });
    if (request.body.stream) return streamReply(res, reply, turn, request);
    request.doneAt = performance.now();
    sendJson(res, 200, reply.whole);
  }

  function turnOf(step, request) {
    const next = () => String(++serial).padStart(6, '0');
    const calls = (step.calls ?? (step.shell || step.tool ? [step] : [])).map((call) => {
      const shell = call.shell && (shellToolOf(request.body) ?? { name: 'shell', schema: {} });
      const args = shell ? { ...shellArguments(shell, call.shell), ...call.args } : (call.args ?? {});
      const json = typeof args === 'string' ? args : JSON.stringify(args);
      return { id: call.id ?? `call_${next()}`, name: shell ? shell.name : call.tool, json };
    });
    // Small and fixed by default, so that no client compacts.
    const input = options.contextWindow ? tokensIn(request) : 100;
    const usage = { input, cached: 0, written: 0, output: 10, ...step.usage };
    return { ...step, id: next(), text: step.text ?? '', calls, usage };
  }

  const listening = { noDelay: true, keepAliveTimeout: 60_000, ...tls };
  const http = (tls ? createTlsServer : createServer)(listening, handle);
  await once(http.listen(port, '127.0.0.1'), 'listening');
  const server = {
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${http.address().port}`,
    refusals: [],
    /** Replaces the script and forgets the requests. Their `at` and `doneAt` are performance.now() values. */
    load(next) {
      steps = [...next];
      pendingCall = undefined;
      Object.assign(server, { requests: [], main: [], side: [], other: [], errors: [] });
    },
    configure: (changes) => void Object.assign(options, changes),
    close() {
      http.closeAllConnections();
      return new Promise((resolve) => http.close(resolve));
    },
  };
  server.load(script);
  return server;
}

/** The tools that a request offers, as { name, schema }, whatever the protocol. */
export function toolsOf(body) {
  return (body.tools ?? [])
    .flatMap((tool) => tool.tools ?? [tool.function ?? tool])
    .map((tool) => ({ name: tool.name ?? tool.type, schema: tool.parameters ?? tool.input_schema ?? {} }));
}

const shellToolOf = (body) => toolsOf(body).find((tool) => SHELL_TOOL.test(tool.name));
const tokensIn = (request) => Math.ceil(request.raw.length / 4);

function shellArguments({ schema: { properties = {}, required = [] } }, command) {
  const key = properties.cmd ? 'cmd' : 'command';
  const args = { [key]: properties[key]?.type === 'array' ? ['bash', '-c', command] : command };
  for (const name of required) args[name] ??= { string: 'Run a command', boolean: false }[properties[name]?.type];
  return args;
}
