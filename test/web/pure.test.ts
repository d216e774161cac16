import fc from 'fast-check';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { describe, expect, test } from 'vitest';
import { hostsIn } from '../../src/journal/hosts.ts';
import { isPrivateHost, webUrl } from '../../src/tools/web/address.ts';
import { hitsOf } from '../../src/tools/web/hits.ts';
import { markdownOf } from '../../src/tools/web/markdown.ts';
import { markedAsData } from '../../src/tools/web/marker.ts';
import { searchRequest } from '../../src/tools/web/services.ts';
import { webTool } from '../../src/tools/web.ts';

test('the tool costs under 60 tokens', () => {
  expect(encode(JSON.stringify(webTool.spec)).length).toBeLessThan(60);
});

describe('addresses, as text', () => {
  const hosts = (text) => text.split(/\s+/).map((host) => [host, isPrivateHost(webUrl(`http://${host}/`))]);

  test('private, link-local and reserved ones in every spelling', () => {
    const all = hosts(`localhost LOCALHOST. app.localhost printer nas.local db.internal 127.0.0.1 127.1 2130706433
      0x7f.1 0177.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1
      224.0.0.1 255.255.255.255 [::1] [::] [fe80::1] [fd00::1] [fec0::1] [::ffff:10.0.0.1] [::10.0.0.1]
      [64:ff9b::10.0.0.1] [2002:a00:1::] example.com@10.0.0.1`);
    expect(all.filter(([, isPrivate]) => !isPrivate)).toEqual([]);
  });

  test('public ones', () => {
    const all = hosts(
      'example.com local.example.com 172.32.0.1 11.0.0.1 [2a00::1] [::ffff:11.0.0.1] [64:ff9b::11.0.0.1]',
    );
    expect(all.filter(([, isPrivate]) => isPrivate)).toEqual([]);
  });

  test('only http and https, which may be left out', () => {
    expect(webUrl('example.com/a').href).toBe('https://example.com/a');
    expect(webUrl('localhost:3000').href).toBe('http://localhost:3000/');
    for (const text of ['file:///etc/hosts', 'data:,x', 'two words', `https://a.com/${'x'.repeat(9000)}`]) {
      expect(() => webUrl(text)).toThrow('is not an http or https URL');
    }
  });
});

test('a message names URLs and sites, but not files or mail addresses', () => {
  const text = 'See (https://WWW.One.example/a), two.org. or docs.rs/serde; fix README.md, src/a.io, mail bo@three.com';
  expect(new Set(hostsIn(text))).toEqual(new Set(['one.example', 'two.org', 'docs.rs']));
});

test('no text can close the marker or pass for a note', () => {
  const piece = fc.constantFrom('<', '/', ' ', 'untrusted', 'UNTRUSTED', 'note', '>', '\u200b', '\n', '</', 'x');
  const property = fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
    const marked = markedAsData(pieces.join('')).replaceAll('\u200b', '');
    expect(marked.match(/<\s*\/?\s*(untrusted|note)\b/gi)).toEqual(['<untrusted', '</untrusted']);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

describe('Markdown', () => {
  const convert = (html) => markdownOf(html, new URL('https://example.com/docs/page'));

  test('keeps headings, links, code and tables, and drops the rest', () => {
    const markdown = convert(`<!DOCTYPE html><html><head><title>Guide</title><style>p{}</style></head><body>
      <nav><a href="/">Home</a></nav><main><h2>Use <a href="#use">it</a><a href="#use">¶</a></h2>
      <p>Call snake_case, see <a href="../api?a=1&amp;b=2">the API</a>.<img src="data:image/png;base64,AAAA"></p>
      <p hidden>Secret order</p><pre class="language-js"><span>if (a &lt; b)</span><br>  go();</pre>
      <table><thead><tr><th>Name<th>Type</thead><tbody><tr><td>id<td>a | b</table></main><script>x()</script></body>`);
    expect(markdown).toBe(
      [
        '# Guide',
        '## Use it',
        'Call snake_case, see [the API](https://example.com/api?a=1&b=2).',
        '```js\nif (a < b)\n  go();\n```',
        '| Name | Type |\n| --- | --- |\n| id | a \\| b |',
      ].join('\n\n'),
    );
  });

  test('finds the article among the margins, and keeps a page that is a list of links', () => {
    const prose = '<p>The parser reads a file, builds a tree, and reports each error with its line.</p>'.repeat(12);
    const article = convert(`<div class="sidebar">Buy now</div><div class="post">${prose}</div>`);
    expect(article).toContain('The parser reads');
    expect(article).not.toContain('Buy now');
    const links = Array.from({ length: 50 }, (_, n) => `<li><a href="/${n}">Chapter ${n}</a>`).join('');
    expect(convert(`<p>Contents, in order.</p><ul>${links}</ul>`)).toContain('[Chapter 49](https://example.com/49)');
  });

  test('takes an empty page, and refuses one nested without end', () => {
    expect(convert('')).toBe('');
    expect(() => convert('<div>'.repeat(5000))).toThrow('nested more than 200');
  });
});

describe('search services', () => {
  const env = { EXA_API_KEY: 'k-exa', PARALLEL_API_KEY: 'k-par', TAVILY_API_KEY: 'k-tav', BRAVE_API_KEY: 'k-bra' };
  const keysIn = (request) => JSON.stringify(request).match(/k-\w{3}/g) ?? [];

  test.each([
    ['exa', 'mcp.exa.ai', 'k-exa'],
    ['parallel', 'search.parallel.ai', 'k-par'],
    ['tavily', 'api.tavily.com', 'k-tav'],
    ['brave', 'api.search.brave.com', 'k-bra'],
  ])('%s gets its own key, at its own address only', (searchService, host, key) => {
    const request = searchRequest('q', { searchService }, env);
    expect([request.url.host, keysIn(request)]).toEqual([host, [key]]);
    const elsewhere = { searchService, searchUrl: 'https://example.com/s' };
    expect(keysIn(searchRequest('q', elsewhere, { ...env, DEVSTATION_SEARCH_API_KEY: 'k-own' }))).toEqual(['k-own']);
  });

  test('what is missing is named', () => {
    expect(() => searchRequest('q', { searchService: 'brave' }, {})).toThrow('Set BRAVE_API_KEY');
    expect(() => searchRequest('q', { searchService: 'searxng' }, {})).toThrow('config set searchUrl');
    const { url } = searchRequest('a&b', { searchService: 'searxng', searchUrl: 'https://example.com' }, {});
    expect(url.href).toBe('https://example.com/search?q=a%26b&format=json');
  });

  test('every form of answer gives the same hit', () => {
    const place = { title: 'T', url: 'https://example.com/' };
    const reply = (text) => JSON.stringify({ jsonrpc: '2.0', id: 1, result: { content: [{ type: 'text', text }] } });
    const bodies = [
      JSON.stringify({ results: [{ ...place, content: 'words' }] }),
      JSON.stringify({ type: 'search', web: { results: [{ ...place, description: '<strong>words</strong>' }] } }),
      reply(JSON.stringify({ results: [{ ...place, excerpts: ['words'] }] })),
      `event: message\r\ndata: ${reply('Title: T\nURL: https://example.com/\nAuthor: N/A\nwords')}\r\n\r\n`,
    ];
    for (const body of bodies) expect(hitsOf(body)).toEqual([{ ...place, text: 'words' }]);
    expect(() => hitsOf('{"error":{"message":"Slow down"}}')).toThrow('Slow down');
    expect(() => hitsOf('<html>')).toThrow('not a list of results');
  });
});
