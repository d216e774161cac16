import { createMarkdownStream } from './stream.ts';

/** Whole text at once, made inert. No final newline. */
export function renderMarkdown(text: string, columns: number): string {
  const stream = createMarkdownStream({ columns: () => columns });
  stream.write(text);
  return stream.end().join('\n');
}
