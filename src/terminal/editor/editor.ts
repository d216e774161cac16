// The prompt's editor: a pure function from a state and a key to the next state.
import type { Key } from '../keys.ts';
import * as places from './draft.ts';
import { atEnd, type Draft, type Place, splice } from './draft.ts';
import { type Fold, fold, type Size } from './folds.ts';
import { placeInNextRow } from './layout.ts';

export type Editor = Draft & {
  folds: Fold[];
  killed: string;
  undo: Draft[];
  /** Runs of typing are undone together, and runs of kills are yanked together. */
  run?: 'typing' | 'killing';
  /** Oldest first. */
  history: string[];
  /** While ↑ and ↓ walk the history: the entries that were left, with their edits, and the draft after the last. */
  recall?: { index: number; edited: Record<number, string> };
  search?: { query: string; index: number; failed?: boolean; before: Draft };
};

export const EMPTY_EDITOR: Editor = { text: '', caret: 0, folds: [], killed: '', undo: [], history: [] };

const LARGEST_OPEN_PASTE: Size = { lines: 10, characters: 1000 };
const LARGEST_OPEN_DRAFT: Size = { lines: 200, characters: 10_000 };
const UNDO_STEPS = 100;

function change(editor: Editor, draft: Draft, run?: Editor['run']): Editor {
  if (draft.text === editor.text) return { ...editor, ...draft, run: undefined };
  const continues = run && run === editor.run;
  const undo = continues
    ? editor.undo
    : [...editor.undo.slice(-UNDO_STEPS), { text: editor.text, caret: editor.caret }];
  return { ...editor, ...draft, undo, run };
}

/** Replaces what lies between `place` and the caret. */
export function insert(editor: Editor, inserted: string, place = editor.caret): Editor {
  const { folds, text } = fold(editor.folds, inserted, LARGEST_OPEN_DRAFT);
  return change({ ...editor, folds }, splice(editor, place, text));
}

export function replaceDraft(editor: Editor, replacement: string): Editor {
  const { folds, text } = fold(editor.folds, replacement, LARGEST_OPEN_DRAFT);
  return change({ ...editor, folds }, atEnd(text));
}

/** An empty draft, with `sent` as the latest entry of the history. */
export function afterSending({ history, killed, folds }: Editor, sent: string): Editor {
  return { ...EMPTY_EDITOR, folds, killed, history: [...history.filter((entry) => entry !== sent), sent] };
}

function type(editor: Editor, key: Key): Editor {
  const { folds, text } = fold(editor.folds, key.text, key.name === 'paste' ? LARGEST_OPEN_PASTE : LARGEST_OPEN_DRAFT);
  return change({ ...editor, folds }, splice(editor, editor.caret, text), key.name === 'text' ? 'typing' : undefined);
}

type Action = (editor: Editor, columns: number) => Editor;

const move =
  (place: Place): Action =>
  (editor) =>
    change(editor, { text: editor.text, caret: place(editor) });

const erase =
  (place: Place): Action =>
  (editor) =>
    change(editor, splice(editor, place(editor)));

const kill =
  (place: Place): Action =>
  (editor) => {
    const { text, caret } = editor;
    const to = place(editor);
    if (to === caret) return editor;
    const earlier = editor.run === 'killing' ? editor.killed : '';
    const killed = to < caret ? text.slice(to, caret) + earlier : earlier + text.slice(caret, to);
    return change({ ...editor, killed }, splice(editor, to), 'killing');
  };

function transpose(editor: Editor): Editor {
  const middle = editor.caret === places.lineEnd(editor) ? places.characterBefore(editor) : editor.caret;
  const around = { text: editor.text, caret: middle };
  const [from, to] = [places.characterBefore(around), places.characterAfter(around)];
  const swapped = editor.text.slice(middle, to) + editor.text.slice(from, middle);
  return change(editor, splice({ text: editor.text, caret: from }, to, swapped));
}

function recall(editor: Editor, step: 1 | -1): Editor {
  const { index, edited } = editor.recall ?? { index: editor.history.length, edited: {} as Record<number, string> };
  const kept = edited[index + step];
  const entry = editor.history[index + step];
  if (kept === undefined && entry === undefined) return editor;
  const next = kept === undefined ? replaceDraft(editor, entry ?? '') : change(editor, atEnd(kept));
  return { ...next, recall: { index: index + step, edited: { ...edited, [index]: editor.text } } };
}

const vertical =
  (step: 1 | -1): Action =>
  (editor, columns) => {
    const caret = placeInNextRow(editor, columns, step);
    return caret === undefined ? recall(editor, step) : change(editor, { text: editor.text, caret });
  };

const BINDINGS: [keys: string, action: Action][] = [
  ['left ctrl+b', move(places.characterBefore)],
  ['right ctrl+f', move(places.characterAfter)],
  ['alt+b alt+left ctrl+left', move(places.wordBefore)],
  ['alt+f alt+right ctrl+right', move(places.wordAfter)],
  ['home ctrl+a', move(places.lineStart)],
  ['end ctrl+e', move(places.lineEnd)],
  ['ctrl+home', move(() => 0)],
  ['ctrl+end', move(({ text }) => text.length)],
  ['up ctrl+p', vertical(-1)],
  ['down ctrl+n', vertical(1)],
  ['backspace', erase(places.characterBefore)],
  ['delete ctrl+d', erase(places.characterAfter)],
  ['ctrl+w', kill(places.spaceBefore)],
  ['alt+backspace', kill(places.wordBefore)],
  ['alt+d ctrl+delete', kill(places.wordAfter)],
  // At the edge of a line these two take the line break.
  ['ctrl+u', kill((draft) => Math.min(places.lineStart(draft), places.characterBefore(draft)))],
  ['ctrl+k', kill((draft) => Math.max(places.lineEnd(draft), places.characterAfter(draft)))],
  ['ctrl+y', (editor) => change(editor, splice(editor, editor.caret, editor.killed))],
  ['ctrl+t', transpose],
  ['ctrl+j alt+enter', (editor) => insert(editor, '\n')],
  ['ctrl+_', (editor) => ({ ...editor, ...editor.undo.at(-1), undo: editor.undo.slice(0, -1), run: undefined })],
  [
    'ctrl+r',
    (editor) => ({ ...editor, search: { query: '', index: editor.history.length, before: atEnd(editor.text) } }),
  ],
];

/** Shows the latest entry up to number `from` that holds the query. */
function find(editor: Editor, search: NonNullable<Editor['search']>, from: number): Editor {
  const query = search.query.toLowerCase();
  const index = editor.history.findLastIndex((entry, at) => at <= from && entry.toLowerCase().includes(query));
  const entry = editor.history[index];
  if (entry === undefined) return { ...editor, search: { ...search, failed: true } };
  return { ...replaceDraft(editor, entry), search: { ...search, index, failed: false } };
}

function editSearch(editor: Editor, search: NonNullable<Editor['search']>, key: Key, columns: number): Editor {
  const query = atEnd(search.query);
  switch (key.name) {
    case 'text':
    case 'paste':
      return find(editor, { ...search, query: search.query + key.text }, search.index);
    case 'backspace':
      return find(editor, { ...search, query: splice(query, places.characterBefore(query)).text }, Infinity);
    case 'ctrl+r':
      return find(editor, search, search.index - 1);
    case 'escape':
    case 'ctrl+c':
    case 'ctrl+g':
      return { ...change(editor, search.before), search: undefined };
    default:
      return edit({ ...editor, search: undefined }, key, columns);
  }
}

/** `columns` is the width in which the draft is laid out. A key with no meaning changes nothing. */
export function edit(editor: Editor, key: Key, columns: number): Editor {
  if (editor.search) return editSearch(editor, editor.search, key, columns);
  if (key.name === 'text' || key.name === 'paste') return type(editor, key);
  const [, action] = BINDINGS.find(([keys]) => keys.split(' ').includes(key.name)) ?? [];
  return action ? action(editor, columns) : editor;
}
