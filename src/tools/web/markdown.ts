import { runInNewContext } from 'node:vm';
import { Readability } from '@mozilla/readability';
import { parseHTML } from 'linkedom';
import Turndown from 'turndown';
import { errorCode, UserError } from '../../host/errors.ts';

/** The part of the DOM that is used here. The project is compiled without the browser's types. */
type Element = {
  nodeName: string;
  className: string;
  innerHTML: string;
  textContent: string;
  parentNode: Element;
  children: Element[];
  querySelector(selector: string): Element | null;
  querySelectorAll(selector: string): Element[];
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  replaceWith(text: string): void;
  remove(): void;
};
type Document = Element & { body: Element };

const DEEPEST = 200;
// Each takes about 3 kB while it is converted.
const MOST_ELEMENTS = 100_000;
const CONVERSION_SECONDS = 10;
/** Readability is made for articles. Where it keeps less than this share of the text, it has cut into the content. */
const LEAST_KEPT = 0.6;
/** Readability takes long on a large page, where the margins are a small part anyway. */
const LARGEST_ARTICLE = 500_000;
const FRAME_TAGS = /<\/?(?:!doctype|html|head|body)(?=[\s>])[^<>]*>/gi;
const PERMALINK = /^[#¶§]$/;
const NOT_CONTENT =
  'title,script,style,noscript,template,svg,iframe,nav,select,[role=navigation],[aria-hidden=true],[hidden]:not([role=tabpanel])';

// Pages may leave out <html> and <body>, and linkedom does not supply them.
const parse = (html: string): Document =>
  (parseHTML(`<html><body>${html.replace(FRAME_TAGS, '')}</body></html>`) as unknown as { document: Document })
    .document;
const squeezed = (text: string): string => text.replace(/\s+/g, ' ').trim();

function checkDepth(body: Element): void {
  for (let level = [body], depth = 0; level.length > 0; depth++) {
    if (depth > DEEPEST) throw new UserError('web', `The page is nested more than ${DEEPEST} elements deep.`);
    level = level.flatMap(({ children }) => [...children]);
  }
}

function resolveLinks(document: Document, url: URL): void {
  const resolved = (link: string | null | undefined, base: string): string =>
    link && URL.canParse(link, base) ? new URL(link, base).href : '';
  const base = resolved(document.querySelector('base')?.getAttribute('href'), url.href) || url.href;
  for (const element of document.querySelectorAll('a,img')) {
    const name = element.nodeName === 'A' ? 'href' : 'src';
    const link = element.getAttribute(name);
    const target = link?.startsWith('#') ? '' : resolved(link, base);
    element.setAttribute(name, /^(https?|mailto):/.test(target) ? target : '');
  }
}

function fenced(pre: Element): string {
  const classes = [pre.querySelector('code'), pre, pre.parentNode].map((element) => element?.className).join(' ');
  const language = /\b(?:language|lang|highlight-source)-([\w+#]+)/.exec(classes)?.[1] ?? '';
  const code = pre.textContent.trimEnd();
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `\n\n${fence}${language}\n${code}\n${fence}\n\n`;
}

function tableOf(rows: string): string {
  const [head = '', ...rest] = rows.split('\n').filter((row) => row.trim());
  const columns = head.split(/(?<!\\)\|/).length - 2;
  if (columns < 1) return `\n\n${head}\n\n${rest.length > 0 ? tableOf(rest.join('\n')) : ''}`;
  return `\n\n${[head, `|${' --- |'.repeat(columns)}`, ...rest].join('\n')}\n\n`;
}

function createConverter(): Turndown {
  const converter = new Turndown({ headingStyle: 'atx', bulletListMarker: '-', hr: '---' });
  // The text is for a model, to which `snake\_case` is another name.
  converter.escape = (text) => text;
  const tables = new Map<Element, boolean>();
  const rule = (names: string[], write: (content: string, node: Element) => string): void => {
    converter.addRule(names.join(), {
      filter: (node) => names.includes(node.nodeName),
      replacement: (content, node) => write(content, node as unknown as Element),
    });
  };
  // A table that holds tables or code is layout, and its cells are written as ordinary blocks.
  const tableRule = (names: string[], write: (content: string) => string): void =>
    rule(names, (content, node) => {
      let table = node;
      while (table.nodeName !== 'TABLE' && table.parentNode) table = table.parentNode;
      if (!tables.has(table)) tables.set(table, !table.querySelector('table,pre'));
      return tables.get(table) ? write(content) : `\n\n${content}\n\n`;
    });
  rule(['PRE'], (_content, node) => fenced(node));
  rule(['A'], (content, node) => {
    const href = node.getAttribute('href');
    if (PERMALINK.test(content)) return '';
    return href && content.trim() ? `[${squeezed(content)}](${href})` : content;
  });
  tableRule(['TH', 'TD'], (content) => ` ${squeezed(content).replaceAll('|', '\\|')} |`);
  tableRule(['TR'], (content) => `\n|${content}\n`);
  tableRule(['TABLE'], tableOf);
  return converter;
}

function convert(html: string, url: URL): string {
  const document = parse(html);
  checkDepth(document.body);
  const title = squeezed(document.querySelector('title')?.textContent ?? '');
  resolveLinks(document, url);
  for (const element of document.querySelectorAll(NOT_CONTENT)) element.remove();
  for (const lineBreak of document.querySelectorAll('pre br')) lineBreak.replaceWith('\n');

  const main = document.querySelector('main,[role=main]') ?? document.body;
  const whole = main.innerHTML;
  const article = whole.length < LARGEST_ARTICLE ? new Readability(parse(whole), { keepClasses: true }).parse() : null;
  const isComplete =
    squeezed(article?.textContent ?? '').length >= squeezed(main.textContent).length * LEAST_KEPT &&
    article?.content?.split('<pre').length === whole.split('<pre').length;
  const markdown = createConverter().turndown((isComplete && article.content) || whole);
  return title && !markdown.slice(0, 300).includes(`# ${title}`) ? `# ${title}\n\n${markdown}`.trim() : markdown;
}

export function markdownOf(html: string, url: URL): string {
  if (html.split(/<[a-z]/i, MOST_ELEMENTS + 2).length > MOST_ELEMENTS + 1) {
    throw new UserError('web', 'The page has over 100,000 elements. Download it with a command instead.');
  }
  try {
    // The only way to put a time limit on code that never yields.
    return runInNewContext('work()', { work: () => convert(html, url) }, { timeout: CONVERSION_SECONDS * 1000 });
  } catch (error) {
    if (errorCode(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new UserError('web', `The page could not be converted within ${CONVERSION_SECONDS} seconds.`);
  }
}
