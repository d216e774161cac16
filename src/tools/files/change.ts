// `edit`, `write` and `apply_patch` differ only in the steps that they take on drafts.
import { applyHunks } from '../../editing/apply-hunks.ts';
import { replaceWhole } from '../../editing/line-endings.ts';
import { type FilePatch, parsePatch } from '../../editing/parse-patch.ts';
import { replaceText } from '../../editing/replace.ts';
import { UserError } from '../../host/errors.ts';
import type { PreparedCall, ToolContext } from '../tool.ts';
import { type Draft, revise } from './draft.ts';
import { requireSeen } from './seen.ts';
import { prepareSteps, type Step } from './steps.ts';

type EditArguments = { path: string; old_string: string; new_string: string; replace_all?: boolean };

export function prepareEdit(args: EditArguments, context: ToolContext): Promise<PreparedCall> {
  const replacement = { oldText: args.old_string, newText: args.new_string, all: args.replace_all };
  const apply = (draft: Draft): void => revise(draft, (text) => replaceText(text, replacement));
  return prepareSteps([{ path: args.path, mayCreate: args.old_string === '', apply }], context);
}

export function prepareWrite(args: { path: string; content: string }, context: ToolContext): Promise<PreparedCall> {
  return prepareSteps([writeStep(args.path, args.content, context)], context);
}

export function preparePatch(input: string, context: ToolContext): Promise<PreparedCall> {
  const steps = parsePatch(input).flatMap((patch) => patchSteps(patch, context));
  return prepareSteps(steps, context);
}

function writeStep(path: string, content: string, { conversation }: ToolContext): Step {
  if (/[\\/]$/.test(path)) throw new UserError('arguments', `${path} names a folder. Write a file in it to create it.`);
  return {
    path,
    mayCreate: true,
    apply(draft) {
      if (draft.after && !draft.isKnown) requireSeen(conversation.seen.get(draft.path), draft.after.bytes);
      // A file that the same patch deleted first still keeps its encoding and line endings.
      if (draft.before?.file) draft.after ??= draft.before;
      revise(draft, (text) => ({ text: replaceWhole(text, content) }));
      draft.isKnown = true;
    },
  };
}

function patchSteps(patch: FilePatch, context: ToolContext): Step[] {
  const { path } = patch;
  if (patch.kind === 'add') return [writeStep(path, patch.content, context)];
  if (patch.kind === 'delete') return [{ path, keepLink: true, apply: remove }];
  const { hunks, moveTo } = patch;
  const update: Step = { path, apply: (draft) => revise(draft, (text) => applyHunks(text, hunks)) };
  return [...(hunks.length ? [update] : []), ...(moveTo ? moveSteps(path, moveTo) : [])];
}

function remove(draft: Draft): void {
  draft.after = draft.movedFrom = undefined;
}

/** One step lifts the file, and the next puts it down. */
function moveSteps(from: string, to: string): Step[] {
  let lifted: Pick<Draft, 'after' | 'isKnown' | 'movedFrom' | 'note'>;
  const lift = (draft: Draft): void => {
    const { after, isKnown, note } = draft;
    lifted = { after, isKnown, note, movedFrom: draft.movedFrom ?? (draft.before && draft) };
    remove(draft);
  };
  const putDown = (draft: Draft): void => {
    if (draft.after) throw new UserError('file', 'it already exists. Delete it first, or move to another name.');
    Object.assign(draft, lifted);
    if (draft.movedFrom === draft) draft.movedFrom = undefined;
  };
  return [
    { path: from, keepLink: true, apply: lift },
    { path: to, keepLink: true, mayCreate: true, apply: putDown },
  ];
}
