// The session on a terminal that can redraw: keys in, the footer out.
import type { CommandContext } from '../command/command.ts';
import { afterSending, type Editor, EMPTY_EDITOR, replaceDraft } from '../terminal/editor/editor.ts';
import { lendTerminal, listenToKeys, waitingKeysRead } from '../terminal/keyboard.ts';
import type { Key } from '../terminal/keys.ts';
import { columnsOf } from '../terminal/live-region.ts';
import { style } from '../terminal/style.ts';
import { createView } from '../terminal/view.ts';
import { createDriver, type Start } from './driver.ts';
import { MARK_WIDTH, renderFooter } from './footer.ts';
import { addToHistory, loadHistory } from './history.ts';
import { menuFor, type Sources } from './menu.ts';
import { draftOf, type Pressed, type Prompt, press, send } from './prompt.ts';
import { runUntilLeft } from './signals.ts';
import { createSources } from './sources.ts';
import { clearScreen, createStage } from './stage.ts';

/** Late enough not to delay a first request that was typed ahead. */
const WARM_UP_MS = 300;
const LEAVE_HINT = 'Ctrl-C again, or Ctrl-D, leaves';

export async function runFullSession(context: CommandContext, start: Start): Promise<void> {
  const stream = process.stdout;
  let prompt: Prompt = { editor: { ...EMPTY_EDITOR, history: loadHistory() } };
  let hint: string | undefined;
  let frame: NodeJS.Immediate | undefined;
  const newSources = (): Sources => createSources(driver.context, refreshMenu);

  const view = createView({
    stream,
    footer: (columns) => renderFooter({ ...prompt, ...driver.state(), hint }, columns, stream.rows || 24),
  });
  const over = new AbortController();
  const stage = createStage(view, over.signal);
  const driver = createDriver(context, start, { stage, changed, giveBack });
  let sources = newSources();

  /** One frame for all the keys that came in one read. */
  function changed(): void {
    clearImmediate(frame);
    frame = setImmediate(view.draw);
  }

  function setDraft(editor: Editor): void {
    prompt = { editor };
    changed();
  }

  function refreshMenu(): void {
    const { editor, menu } = prompt;
    if (!menu?.selected) prompt = { editor, menu: menuFor(editor, sources) };
    changed();
  }

  function giveBack(texts: string[]): void {
    if (texts.length === 0) return;
    setDraft(replaceDraft(prompt.editor, [...texts, draftOf(prompt.editor)].filter(Boolean).join('\n')));
  }

  function take({ sent, ...next }: Pressed, later = false): void {
    prompt = next;
    if (!sent) return;
    sources = newSources();
    addToHistory(sent.text);
    driver.submit(sent, later);
  }

  async function openEditor(): Promise<void> {
    const { editElsewhere } = await import('./external-editor.ts');
    const saved = await stage.aside(() => lendTerminal(() => editElsewhere(draftOf(prompt.editor))));
    setDraft(replaceDraft(prompt.editor, saved));
  }

  // To the whole group, as the terminal would send it. The call returns after `fg`.
  const suspend = (): Promise<unknown> => stage.aside(() => lendTerminal(async () => process.kill(0, 'SIGTSTP')));

  function onKey(key: Key): void {
    const { editor, menu } = prompt;
    const { working } = driver.state();
    const warned = hint === LEAVE_HINT;
    hint = undefined;
    // In a search these keys have the editor's meanings.
    const name = editor.search && ['escape', 'ctrl+c', 'ctrl+g'].includes(key.name) ? undefined : key.name;

    if (name === 'shift+tab' || name === 'ctrl+o') driver.cycleMode();
    else if (working && (name === 'ctrl+c' || (name === 'escape' && !menu))) driver.interrupt();
    else if (working && name === 'tab' && !menu) take(send(editor), true);
    else if (name === 'ctrl+c' && editor.text) setDraft(afterSending(editor, draftOf(editor)));
    else if (name === 'ctrl+c' && !warned) hint = LEAVE_HINT;
    else if (name === 'ctrl+c' || (name === 'ctrl+d' && !editor.text)) driver.leave();
    else if (name === 'ctrl+g') openEditor().catch(stage.complain);
    else if (name === 'ctrl+l') stage.clear().catch(stage.complain);
    else if (name === 'ctrl+z' && process.platform !== 'win32') suspend().catch(stage.complain);
    else take(press(prompt, key, sources, columnsOf(stream) - MARK_WIDTH));
    changed();
  }

  over.signal.onabort = listenToKeys(onKey);
  const warmUp = setTimeout(async () => {
    await view.warmUp();
    const news = await (await import('../upgrade/daily.ts')).dailyNews(context.settings, over.signal);
    if (news && !over.signal.aborted) view.print(style.dim(news));
  }, WARM_UP_MS);
  clearScreen();
  view.draw();
  // Loading the agent blocks for a moment, so what was typed ahead shows first.
  await waitingKeysRead();
  view.draw();
  try {
    await runUntilLeft(driver, over);
  } finally {
    clearTimeout(warmUp);
    await view.close();
  }
}
