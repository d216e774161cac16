import { extname } from 'node:path';

const EXTENSIONS = {
  javascript: 'js jsx mjs cjs',
  typescript: 'ts tsx mts cts',
  python: 'py pyi pyw',
  go: 'go',
  rust: 'rs',
  java: 'java',
  c: 'c h cc cpp cxx c++ hh hpp hxx',
  json: 'json jsonc',
  markdown: 'md mdx markdown',
};

/** `c` stands for C++ too, since a header's name does not tell them apart. */
export type Language = keyof typeof EXTENSIONS;

const LANGUAGES = new Map(
  Object.entries(EXTENSIONS).flatMap(([language, names]) =>
    names.split(' ').map((name) => [`.${name}`, language as Language]),
  ),
);

export const languageOf = (path: string): Language | undefined => LANGUAGES.get(extname(path).toLowerCase());
