import { existsSync } from 'node:fs';
import { UserError } from '../host/errors.ts';
import type { Workspace } from '../host/paths.ts';
import type { UserInput } from '../journal/events.ts';
import { type Line, mentionedPath } from './line.ts';

const MENTION = /(?<=^|[\s(])@(?:"([^"\n]+)"|(\S{1,1000}))/g;
const MOST_ATTACHMENTS = 20;

/** Only what exists counts, so `@alice` and `@types/node` stay words. A sentence may go on right after the path. */
function mentionedPaths(typed: string, cwd: string): string[] {
  const paths = [...typed.matchAll(MENTION)].flatMap(([, quoted, bare = '']) => {
    const readings = quoted ? [quoted] : [bare, bare.replace(/(:\d+(-\d+)?|'s)?[.,;:!?)]*$/, '')];
    return (
      readings
        .filter(Boolean)
        .map((path) => mentionedPath(cwd, path))
        .find((path) => existsSync(path)) ?? []
    );
  });
  return [...new Set(paths)];
}

export async function withAttachments({ text, typed }: Line, workspace: Workspace): Promise<UserInput> {
  const paths = mentionedPaths(typed, workspace.cwd);
  if (paths.length === 0) return { text };
  if (paths.length > MOST_ATTACHMENTS) {
    throw new UserError('usage', `A message can attach ${MOST_ATTACHMENTS} paths. Name the others without an @.`);
  }
  const { attachFile } = await import('../tools/files/attach.ts');
  const files = await Promise.all(paths.map((path) => attachFile(workspace, path)));
  const images = files.flatMap((file) => file.images ?? []);
  return {
    text,
    attached: files.map((file) => file.text).join('\n\n'),
    ...(images.length > 0 && { images }),
    seen: Object.assign({}, ...files.map((file) => file.seen)),
  };
}
