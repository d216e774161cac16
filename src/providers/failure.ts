// Turns what went wrong into a verdict: worth another try, or a UserError with the fix.
import { UserError } from '../host/errors.ts';
import { describeNetworkError, type HttpResponse } from '../host/http.ts';
import { maskSecrets } from '../host/secrets.ts';
import type { Address } from './address.ts';
import { presetOf, serviceAt } from './presets.ts';

/** A fault that may pass. */
export class Transient extends Error {
  readonly waitMs?: number;
  /** The error code when it never does. */
  readonly finalCode: string;

  constructor(reason: string, waitMs?: number, finalCode = 'provider') {
    super(reason);
    this.waitMs = waitMs;
    this.finalCode = finalCode;
  }
}

export class UnknownModel extends UserError {}

/** The model is out of quota or its server is down, so another model may take over. */
export class Outage extends UserError {
  /** The message without its advice. */
  readonly reason: string;

  constructor(code: string, reason: string, advice: string) {
    super(code, `${reason}. ${advice}.`);
    this.reason = reason;
  }
}

/** The server said no, with a status or inside a stream. */
export class Refusal extends Error {
  readonly status: number;
  /** The whole body, where each service puts its codes somewhere else. */
  readonly body: string;
  readonly headers?: HttpResponse['headers'];

  constructor(status: number, body: string, headers?: HttpResponse['headers']) {
    super(wordsIn(body));
    this.status = status;
    this.body = body;
    this.headers = headers;
  }
}

const LONGEST_BODY = 16_384;
const LONGEST_QUOTE = 400;

const OUT_OF_QUOTA =
  /insufficient_quota|credit[_ ]balance|spend_limit|usage[_ ]limit|billing_(error|hard_limit)|insufficient (balance|credits)/i;
const BAD_KEY = /invalid[_ -](x-)?api[_ -]key|API key not valid|valid API key|authentication_error/i;
const UNKNOWN_MODEL = /model_not_found|(invalid|unknown|valid) model|model\b.{0,120}(not found|not exist)|"model: /i;
const NO_TOOLS = /not support tool|support tool use|enable-auto-tool-choice|--jinja/i;
const OVERFLOW =
  /context[_ ](length|window|size)|(prompt|input) (is )?too long|input (token count|length)|maximum prompt length|reduce the length|model token limit/i;
/** No wait helps a request that is larger than the account's tokens for a whole minute. They are its real window. */
const OVER_RATE = /Request too large.{0,300}\(I?TPM\): Limit (\d+)/;
const WINDOW_SIZES = [
  OVER_RATE,
  /"n_ctx":\s*(\d+)/,
  /context (?:length|size|window) (?:is |of |\()?(?:only )?(\d+)/i,
  /(\d+) maximum/,
  /(?:tokens allowed|prompt length is|token limit:) \(?(\d+)/,
];

type ErrorBody = { error?: ErrorBody | string; message?: unknown; detail?: unknown; metadata?: { raw?: string } };

function wordsIn(body: string): string {
  let words = /<title>(.*?)</is.exec(body)?.[1] ?? body;
  try {
    const [outer] = [JSON.parse(body) as ErrorBody].flat();
    const inner = outer?.error ?? outer;
    const found = typeof inner === 'string' ? inner : (inner?.metadata?.raw ?? inner?.message ?? inner?.detail);
    if (typeof found === 'string') words = found;
  } catch {
    // Proxies answer in HTML or plain text.
  }
  const line = maskSecrets(words).replace(/\s+/g, ' ').trim();
  return line.slice(0, LONGEST_QUOTE).toWellFormed().replace(/\.$/, '') || 'no reason given';
}

export async function refusalIn({ status, text, headers }: HttpResponse): Promise<Refusal> {
  return new Refusal(status, await text(LONGEST_BODY).catch(() => ''), headers);
}

/** An error that arrived under status 200 gets the status that it would have had. */
export function refusalInStream(error: unknown): Refusal {
  const body = JSON.stringify({ error }).slice(0, LONGEST_BODY);
  const stated = Number(/"(?:code|status)":"?([45]\d\d)\b/.exec(body)?.[1]);
  const implied = /rate_limit|slow_down/.test(body) ? 429 : /"invalid_|_policy|permission_/.test(body) ? 400 : 500;
  return new Refusal(stated || implied, body);
}

/** Groq checks calls against their schemas, and fails the whole request for one that the model got wrong. */
export const isFailedCall = ({ body }: Refusal): boolean => /"code":\s*"(tool_use|output_parse)_failed"/.test(body);

export const isOverRate = ({ body }: Refusal): boolean => OVER_RATE.test(body);

export function isOverflow(refusal: Refusal): boolean {
  const { status, body } = refusal;
  return status === 413 || isOverRate(refusal) || (status !== 429 && OVERFLOW.test(body));
}

export function windowNamedIn({ body }: Refusal): number | undefined {
  return WINDOW_SIZES.map((pattern) => Number(pattern.exec(body)?.[1])).find((size) => size > 0);
}

export function judge(refusal: Refusal, address: Address & { model?: string }): UserError | Transient {
  const { status, body, message, headers } = refusal;
  const { baseUrl, model } = address;
  const { host } = new URL(baseUrl);
  const said = `(${status}: ${message})`;
  if (status === 402 || OUT_OF_QUOTA.test(body)) {
    return new Outage('blocked', `The account at ${host} is out of quota ${said}`, 'Add credit, then resume');
  }
  const isForbidden = status === 403 && !UNKNOWN_MODEL.test(body);
  if (status === 401 || isForbidden || BAD_KEY.test(body)) return refusedKey(address, said);
  if (isOverflow(refusal)) {
    return new UserError('context-overflow', `The conversation does not fit the window of ${model} ${said}.`);
  }
  if (NO_TOOLS.test(body)) {
    return new UserError('provider', `${model} cannot call tools at ${host} ${said}. Choose another with --model.`);
  }
  if (status < 500 && UNKNOWN_MODEL.test(body)) {
    return new UnknownModel(
      'provider',
      `${host} has no model "${model}" ${said}. Choose another with --model or /model.`,
    );
  }
  if (status < 400 || status === 404 || status === 405 || /unexpected endpoint/i.test(body)) {
    return wrongAddress(address, headers?.get('location') ? `(${status}: moved to ${headers.get('location')})` : said);
  }
  const advice = headers?.get('x-should-retry');
  if (advice ? advice === 'true' : [408, 409, 429].includes(status) || status >= 500) {
    const reason = `${host} ${status === 429 ? 'is limiting requests' : 'failed'} ${said}`;
    return new Transient(reason, waitAskedFor(refusal), status === 429 ? 'blocked' : 'provider');
  }
  return new UserError('provider', `${host} refused the request ${said}.`);
}

function waitAskedFor({ headers, body }: Refusal): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const waits = [
    Number.parseFloat(headers?.get('retry-after-ms') ?? ''),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
    // Gemini sends no header.
    Number(/"retryDelay":\s*"([\d.]+)s/.exec(body)?.[1]) * 1000,
  ];
  const wait = waits.find(Number.isFinite);
  return wait && Math.max(0, Math.round(wait));
}

function refusedKey({ baseUrl, provider, key, keyVariable }: Address, said: string): UserError {
  const { host } = new URL(baseUrl);
  const login = `\`devstation login ${provider}\``;
  if (key && keyVariable) {
    const fix = `Export a valid one as ${keyVariable}`;
    return new UserError('auth', `${host} refused the key in ${keyVariable} ${said}. ${fix}.`);
  }
  const fix = `Give a valid one to ${login}${keyVariable ? `, or export it as ${keyVariable}` : ''}`;
  return new UserError('auth', `${host} ${key ? 'refused the key' : 'needs a key'} ${said}. ${fix}.`);
}

const urlToCheck = ({ urlSource = 'DEVSTATION_BASE_URL', provider }: Address): string =>
  urlSource === 'login' ? `the address with \`devstation login ${provider} --base-url URL\`` : urlSource;

export function wrongAddress(address: Address, detail: string): UserError {
  const { baseUrl, provider } = address;
  const hint =
    provider === 'openai' ? 'a server without the Responses API is openai-compatible' : 'it usually ends in /v1';
  const fix = `Check ${urlToCheck(address)}${provider === 'anthropic' ? '' : `; ${hint}`}`;
  return new UserError('provider', `${baseUrl} is not a model's API ${detail}. ${fix}.`);
}

export function unreachable(address: Address, error: unknown): Outage {
  const { baseUrl, provider } = address;
  const { start = 'Start the server' } = presetOf(provider);
  const fix = serviceAt(baseUrl) ? 'Check the network' : `${start}, or correct ${urlToCheck(address)}`;
  return new Outage('provider', `Cannot reach ${baseUrl}: ${describeNetworkError(error, baseUrl)}`, fix);
}
