// The editor together with its menu, as a pure function of keys.
import { afterSending, type Editor, edit, insert } from '../terminal/editor/editor.ts';
import { unfold } from '../terminal/editor/folds.ts';
import type { Key } from '../terminal/keys.ts';
import type { Line } from './line.ts';
import { type Menu, menuFor, type Sources } from './menu.ts';

export type Prompt = { editor: Editor; menu?: Menu };
export type Pressed = Prompt & { sent?: Line };

export const draftOf = ({ folds, text }: Editor): string => unfold(folds, text);

export function send(editor: Editor): Pressed {
  const text = draftOf(editor);
  return text.trim() ? { editor: afterSending(editor, text), sent: { text, typed: editor.text } } : { editor };
}

function pressInMenu(editor: Editor, menu: Menu, key: Key, sources: Sources): Pressed | undefined {
  const { entries, selected, from } = menu;
  if (key.name === 'escape') return { editor };
  if (key.name === 'down' || key.name === 'ctrl+n') {
    return { editor, menu: { ...menu, selected: ((selected ?? -1) + 1) % entries.length } };
  }
  if (key.name === 'up' || key.name === 'ctrl+p') {
    return { editor, menu: { ...menu, selected: (selected || entries.length) - 1 } };
  }
  const entry = entries[selected ?? 0];
  if (!entry || !(key.name === 'tab' || (key.name === 'enter' && selected !== undefined))) return undefined;
  if (key.name === 'enter' && entry.sends) return send(insert(editor, entry.insert.trimEnd(), from));
  const completed = insert(editor, entry.insert, from);
  return { editor: completed, menu: menuFor(completed, sources) };
}

/** `columns` is the width in which the draft is laid out. */
export function press({ editor, menu }: Prompt, key: Key, sources: Sources, columns: number): Pressed {
  const handled = menu && pressInMenu(editor, menu, key, sources);
  if (handled) return handled;
  if (key.name === 'enter' && !editor.search) return send(editor);
  const next = edit(editor, key, columns);
  // A recalled command opens no menu, or the next ↑ would be caught by it.
  const quiet = next.search || editor.search || next.recall !== editor.recall || key.name === 'escape';
  return { editor: next, menu: quiet ? undefined : menuFor(next, sources) };
}
