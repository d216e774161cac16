import { Lexer, type MarkedToken, type Token } from 'marked';
import { style } from '../style.ts';

const MARKUP = /[*_`[<\\~&]|:\/\//;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'", nbsp: '\xa0' };

const renderTokens = (tokens: Token[]): string => tokens.map((token) => renderToken(token as MarkedToken)).join('');

/** The address is always shown, so that a label cannot disguise it. */
function renderLink(label: string, address: string): string {
  if (!address || label === address || `mailto:${label}` === address || `http://${label}` === address) {
    return style.underline(label);
  }
  return `${style.underline(label)} ${style.dim(`(${address})`)}`;
}

function renderToken(token: MarkedToken): string {
  switch (token.type) {
    case 'strong':
      // Among programmers, `__init__` is a name.
      return /^__\w+__$/.test(token.raw) ? token.raw : style.bold(renderTokens(token.tokens));
    case 'em':
      return style.italic(renderTokens(token.tokens));
    case 'del':
      return token.raw.startsWith('~~') && style.isColorSupported
        ? style.strikethrough(renderTokens(token.tokens))
        : token.raw;
    case 'codespan':
      return style.isColorSupported ? style.cyan(token.text) : token.raw;
    case 'link':
      return renderLink(renderTokens(token.tokens), token.href);
    case 'image':
      return renderLink(token.text || 'image', token.href);
    case 'br':
      return '\n';
    case 'html':
      return /^<br ?\/?>$/i.test(token.raw) ? '\n' : token.raw;
    case 'escape':
      return token.text;
    default:
      return token.raw.replace(
        /&(#?\w+);/g,
        (whole, name) => (Object.hasOwn(ENTITIES, name) && ENTITIES[name]) || whole,
      );
  }
}

/** Emphasis, code spans and links of text that is already inert. */
export const renderInline = (text: string): string => (MARKUP.test(text) ? renderTokens(Lexer.lexInline(text)) : text);

/** Whether some emphasis, code span or link seems to go on past the end of this text. */
export function endsInsideSpan(text: string): boolean {
  if (!MARKUP.test(text)) return false;
  const prose = text.replace(/\\.|(`+)[^`].*?\1/gs, 'x');
  const count = (pattern: RegExp): number => prose.match(pattern)?.length ?? 0;
  const opened = count(/(?<![^\s([])(?:\*+|_+|~~)(?=[^\s*_~])/g);
  const closed = count(/(?<=[^\s*_~])(?:\*+|_+|~~)(?![\w*~])/g);
  return prose.includes('`') || opened > closed || count(/\[/g) > count(/]/g) || /]\([^)]*$/.test(prose);
}
