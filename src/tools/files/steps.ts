import { hunksOf } from '../../editing/hunks.ts';
import { toLf } from '../../editing/line-endings.ts';
import { UserError } from '../../host/errors.ts';
import { displayPath, type Workspace } from '../../host/paths.ts';
import type { ToolResult } from '../../journal/events.ts';
import type { Effect } from '../../policy/effects.ts';
import { syntaxNote } from '../../workspace/syntax/check.ts';
import type { PreparedCall, ToolContext } from '../tool.ts';
import { commit, isChanged } from './commit.ts';
import { bytesOf, type Content, type Draft, openDraft } from './draft.ts';
import { fingerprint } from './seen.ts';
import { locate, missing, type Target } from './target.ts';

/** One thing to do to one file. `apply` changes only the draft, and throws a UserError that completes "NAME: …". */
export type Step = { path: string; mayCreate?: boolean; keepLink?: boolean; apply(draft: Draft): void };

type Located = Step & { target: Target };
type Rehearsal = { drafts: Draft[]; result: ToolResult };

const VERBS = { added: 'Created', modified: 'Edited', deleted: 'Deleted' };

const shownText = (content?: Content): string => toLf(content?.file?.text ?? '');

export async function prepareSteps(given: Step[], context: ToolContext): Promise<PreparedCall> {
  const find = (step: Step): Target => locate(context.workspace, step.path, step.keepLink);
  const steps = given.map((step) => ({ ...step, target: find(step) }));
  const targets = [...new Map(steps.map(({ target }) => [target.path, target])).values()];
  // The gate has not spoken yet, and a failure may quote the file. So it is kept back until `run`.
  const [early] = await Promise.allSettled([rehearse(steps, context)]);
  const preview = early.status === 'fulfilled' ? early.value : undefined;
  const changes = preview?.result.changes ?? [];
  const effects = (kind: 'read' | 'write'): Effect[] => targets.map(({ path }) => ({ kind, path }));

  return {
    subject: targets.map(({ name }) => name).join(', '),
    effects: [...effects('write'), ...effects('read')],
    diff:
      changes.map(({ path, diff }) => (changes.length > 1 ? diff?.replace(/$/m, () => ` ${path}`) : diff)).join('\n') ||
      undefined,
    async run() {
      // An approval may have waited for hours.
      const moved = steps.find((step) => find(step).path !== step.target.path);
      if (moved) throw new UserError('file', `Nothing was changed: ${moved.path} now leads elsewhere. Try again.`);
      // Whatever failed before was approved with no diff to look at, so it must not succeed now.
      if (early.status === 'rejected') throw early.reason;
      const { drafts, result } = early.value.drafts.every(isCurrent) ? early.value : await rehearse(steps, context);
      commit(drafts);
      return withSyntaxNotes(result, drafts);
    },
  };
}

/** The change stands even when it breaks a file: it may be the first of two that belong together. */
async function withSyntaxNotes(result: ToolResult, drafts: Draft[]): Promise<ToolResult> {
  const notes: string[] = [];
  for (const draft of drafts.filter(isChanged)) {
    const { before } = draft.movedFrom ?? draft;
    const note = draft.after?.file && (await syntaxNote(draft, shownText(before), shownText(draft.after)));
    if (note) notes.push(note);
  }
  return { ...result, text: [result.text, ...notes].join('\n') };
}

function isCurrent(draft: Draft): boolean {
  const bytes = bytesOf(draft);
  return bytes && draft.before ? bytes.equals(draft.before.bytes) : !bytes && !draft.before;
}

async function rehearse(steps: Located[], { workspace, conversation }: ToolContext): Promise<Rehearsal> {
  const drafts = new Map<string, Draft>();
  for (const { target, mayCreate, apply } of steps) {
    const draft = drafts.get(target.path) ?? (await openDraft(target, conversation.seen.get(target.path)));
    drafts.set(target.path, draft);
    if (!draft.after && !mayCreate) throw await missing(workspace, target);
    try {
      apply(draft);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(error.code, `Nothing was changed. ${target.name}: ${error.message}`);
    }
  }
  return { drafts: [...drafts.values()], result: report(workspace, [...drafts.values()]) };
}

function report(workspace: Workspace, drafts: Draft[]): ToolResult {
  const changes: NonNullable<ToolResult['changes']> = [];
  const lines = drafts.map((draft) => {
    const { path, name, before, after, note } = draft;
    if (!isChanged(draft)) return `${name} is unchanged: it already is as you asked.`;
    const change = !before ? 'added' : after ? 'modified' : 'deleted';
    const hunks = hunksOf(shownText(before), shownText(after));
    changes.push({ path: displayPath(workspace, path), change, ...hunks });
    return `${VERBS[change]} ${name} (+${hunks.added} -${hunks.removed}).${note && after ? ` ${note}` : ''}`;
  });
  const known = drafts.flatMap(({ path, after, isKnown }) =>
    after && isKnown ? [[path, fingerprint(after.bytes)]] : [],
  );
  const sum = (side: 'added' | 'removed'): number => changes.reduce((total, change) => total + change[side], 0);
  return {
    text: lines.join('\n'),
    summary: changes.length ? `+${sum('added')} -${sum('removed')}` : 'no change',
    changes,
    seen: Object.fromEntries(known),
  };
}
