import { existsSync } from 'node:fs';
import type { CommandContext } from '../command/command.ts';
import { confirmAction } from '../command/confirm.ts';
import { UserError } from '../host/errors.ts';
import { displayPath } from '../host/paths.ts';
import { realPath } from '../host/real-path.ts';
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

/** An `@.env` can come in with pasted text, and a link can lead to a key. */
async function confirmCredentials(context: CommandContext, paths: string[]): Promise<void> {
  const { workspace } = context;
  const { judgeHere } = await import('../agent/judging.ts');
  const circumstances = {
    workspace,
    settings: await context.settings(),
    mode: 'normal',
    sandboxed: true,
    grants: [],
  } as const;
  for (const path of paths) {
    const { risk } = await judgeHere([{ kind: 'read', path: realPath(workspace.cwd, path) }], circumstances);
    const question = `${displayPath(workspace, path)} may hold credentials. Send it to the model?`;
    if (risk === 'critical' && !(await confirmAction({ ...context, flags: {} }, '', question))) {
      throw new UserError('declined', 'Nothing was sent. Without the @, the file is only named.');
    }
  }
}

export async function withAttachments({ text, typed }: Line, context: CommandContext): Promise<UserInput> {
  const { workspace } = context;
  const paths = mentionedPaths(typed, workspace.cwd);
  if (paths.length === 0) return { text };
  if (paths.length > MOST_ATTACHMENTS) {
    throw new UserError('usage', `A message can attach ${MOST_ATTACHMENTS} paths. Name the others without an @.`);
  }
  await confirmCredentials(context, paths);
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
