import { canRedraw } from '../terminal/style.ts';
import type { CommandContext } from './command.ts';

/** Gives `work` one line to redraw, where there is a terminal for it. The line is gone afterwards. */
export async function withProgress<Result>(
  { json, session }: CommandContext,
  work: (show: (line: string) => void) => Promise<Result>,
): Promise<Result> {
  if (json || !canRedraw(process.stderr)) return work(() => {});
  const region = (await import('../terminal/live-region.ts')).createLiveRegion(process.stderr);
  const shown = (): Promise<Result> => work((line) => region.update({ live: [line] })).finally(region.clear);
  return session ? session.aside(shown) : shown();
}
