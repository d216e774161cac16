import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { withProgress } from '../src/command/progress.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { installOffer } from '../src/upgrade/install.ts';
import { findOffer, shortName } from '../src/upgrade/origin.ts';

export async function run(context: CommandContext): Promise<CommandResult> {
  const offer = await findOffer(context.signal);
  const { origin, current, latest, isNewer } = offer;
  const [from, to] = [shortName(current), inertLine(shortName(latest))];
  const upgraded = isNewer && !context.flags.check;
  if (upgraded) {
    await withProgress(context, (show) => {
      show(`Installing ${to}…`);
      return installOffer(offer, context.signal);
    });
  }
  const news = upgraded
    ? `Upgraded from ${from} to ${to}. Restart any session that is open.`
    : `${to} is available; this is ${from}. \`devstation upgrade\` installs it.`;
  return {
    data: { source: origin.kind, current, latest, available: isNewer, upgraded },
    text: () => (isNewer ? news : `${from} is the latest.`),
  };
}
