import { join, relative, sep } from 'node:path';
import { UserError } from '../../host/errors.ts';
import { isInside } from '../../host/paths.ts';
import { searchIndex } from '../../workspace/index/search.ts';
import type { PreparedCall, ToolContext } from '../tool.ts';
import { globTest } from './scan.ts';
import { inspect, locate, missing, nameOf } from './target.ts';
import { withheldFromIndex } from './withheld.ts';

/** `search` with a `query`. `path` and `glob` narrow it, as they narrow a pattern. */
export function prepareQuery(
  query: string,
  { glob, path }: { glob?: string; path?: string },
  context: ToolContext,
): PreparedCall {
  const { workspace } = context;
  const target = locate(workspace, path || '.');
  if (!isInside(workspace.root, target.path)) {
    throw new UserError('arguments', 'query covers only this project. Use pattern for other folders.');
  }
  const folder = relative(workspace.root, target.path).replaceAll(sep, '/');
  return {
    subject: [query, glob, target.name === '.' ? '' : target.name].filter(Boolean).join(' in '),
    effects: [{ kind: 'read', path: target.path }],
    async run({ signal, onOutput }) {
      if (!inspect(target)) throw await missing(workspace, target);
      const fitsGlob = glob ? await globTest(glob) : () => true;
      const fits = (file: string): boolean => (!folder || `${file}/`.startsWith(`${folder}/`)) && fitsGlob(file);
      let tenths = 0;
      const onProgress = (done: number, total: number): void => {
        if (done * 10 < (tenths + 1) * total) return;
        tenths = Math.floor((done * 10) / total);
        onOutput(`Indexing ${done} of ${total} files\n`);
      };
      const request = { workspace, isWithheld: withheldFromIndex(context), signal, onProgress };
      const { matches } = await searchIndex(request, query, fits);
      let room = context.outputLimit;
      const entries = matches
        .map(({ path, first, last, lines }) => {
          const heading = `${nameOf(workspace, join(workspace.root, path))} (lines ${first}-${last})`;
          return [heading, ...lines.map(({ line, text }) => `${line}:${text}`)].join('\n');
        })
        .filter((entry) => {
          room -= entry.length + 1;
          return room >= 0;
        });
      return {
        text: entries.join('\n') || '[No matches. Try other words, or pattern.]',
        summary: entries.length === 1 ? '1 file' : `${entries.length || 'no'} files`,
      };
    },
  };
}
