// Definitions are recognised by how their first line reads. That is many times faster than parsing, and works on
// half-written code. Every repetition that could backtrack is bounded, so time stays linear on any text.
import { type Language, languageOf } from './language.ts';

/** `offset` is where its line starts. `depth` is its indentation, or a heading's level. */
type Definition = { name: string; offset: number; depth: number };

const WORD = String.raw`[\w$\xc0-\u1fff]{1,100}`;
const NAME = `(${WORD})`;
const NO_STATEMENT = String.raw`(?!(?:if|for|while|switch|catch|return|else|do|new|throw|await|yield|case|super|function|typeof|delete|try|assert)\b)`;
const GENERICS = String.raw`(?:<[^\n(]{0,200}>)?`;
const INDENT = String.raw`[ \t]{0,24}(?![ \t])`;

const any = (words: string): string => `(?:(?:${words.replaceAll(' ', '|')}) ){0,6}`;

const FUNCTION_VALUE = String.raw` ?[=:] (?:async )?(?:function\b|(?:\([^\n()]{0,200}\)(?::[^\n=]{1,100})?|${WORD}) =>)`;
// Parameters that go on in later lines count only when a body follows them, which tells a method from a call.
const PARAMETERS_AND_BODY = String.raw`\((?:[^\n()'"]{0,200}|(?=\{?\r?\n)[^()]{0,600})\)(?::[^\n]{1,200}| ?)\{`;
const SCRIPT = [
  String.raw`${INDENT}${any('export default declare abstract async const')}(?:function ?\*? ?|class |interface |enum |namespace |type (?=${WORD}(?:<| =)))\b${NAME}`,
  `(?:export )?(?:const|let|var) ${NAME}(?![\\w$]| = require)`,
  String.raw`${INDENT}${any('const let var static private public protected readonly')}(?:${WORD}\.){0,4}#?${NAME}${FUNCTION_VALUE}`,
  String.raw`${INDENT}${any('static private public protected override async get set')}\*?#?${NO_STATEMENT}${NAME} ?${GENERICS}${PARAMETERS_AND_BODY}`,
  `${INDENT}${any('public protected')}abstract ${any('override get set')}${NAME}`,
];
const RUST_PREFIX = String.raw`${INDENT}(?:pub(?:\([\w: ]{1,60}\))? )?${any('default const async unsafe extern "C"')}`;
const TYPE_AND_NAME = String.raw`${NO_STATEMENT}[\w<][\w:<>,.?*&[\] ]{0,160}?[ *&:]~?${NAME} ?\(`;

/** Each form captures the name, and nothing else. */
const FORMS: Partial<Record<Language, string[]>> = {
  javascript: SCRIPT,
  typescript: SCRIPT,
  python: [`${INDENT}(?:(?:async )?def|class) ${NAME}`, String.raw`([A-Z_][A-Z\d_]{2,100})(?: =|:)`],
  go: [
    String.raw`func (?:\([^\n)]{1,200}\) )?${NAME}`,
    `(?:type|var|const) ${NAME}`,
    `\t${NAME} (?:struct|interface) \\{`,
  ],
  rust: [
    `${RUST_PREFIX}(?:fn|struct|enum|union|trait|type|mod|const|static(?: mut)?|macro_rules!) ${NAME}`,
    String.raw`${RUST_PREFIX}impl${GENERICS} (?:[^\n]{1,200} for )?&?${NAME}`,
  ],
  java: [
    `${INDENT}${any('public private protected static final abstract sealed non-sealed')}(?:class|@?interface|enum|record) ${NAME}`,
    INDENT + TYPE_AND_NAME,
  ],
  c: [
    String.raw`${INDENT}(?:template ?${GENERICS} )?(?:typedef )?(?:struct|class|union|enum(?: class)?|namespace) ${NAME}(?=[^\n;(=*]{0,200}(?:\{|$))`,
    `# ?define ${NAME}`,
    String.raw`\} ${NAME};`,
    TYPE_AND_NAME,
    String.raw`${INDENT}${NO_STATEMENT}~?${NAME} ?\([^;{}()]{0,600}\)(?:[\w\s]{0,60}\{|\s{0,30}: \w)`,
    String.raw`${INDENT}${TYPE_AND_NAME}[^;{}()]{0,600}\)[\w\s]{0,60}\{`,
  ],
  markdown: [String.raw`#{1,6} ([^\r\n]{1,120})`],
};

const patterns = new Map<Language, RegExp>();

/** In the order of the text. None for a language that is not known. */
export function definitionsOf(path: string, text: string): Definition[] {
  const language = languageOf(path);
  const forms = language && FORMS[language];
  if (!forms) return [];
  const pattern = patterns.get(language) ?? new RegExp(`^(?:${forms.join('|')})`, 'gm');
  patterns.set(language, pattern);
  const margin = language === 'markdown' ? /[^#]/ : /\S/;
  return Array.from(text.matchAll(pattern), (match) => ({
    name: match.findLast(Boolean) ?? '',
    offset: match.index,
    depth: match[0].search(margin),
  }));
}
