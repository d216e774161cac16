import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { findWorkspace } from '../src/host/paths.ts';
import { listConversations } from '../src/journal/store.ts';
import { renderHeatmap } from '../src/setup/heatmap.ts';
import { formatCost, formatDuration, formatTokens, plural } from '../src/terminal/format.ts';
import { inertLine } from '../src/terminal/inert.ts';
import { style } from '../src/terminal/style.ts';
import { table } from '../src/terminal/table.ts';
import {
  type ConversationTotals,
  dateOf,
  dayOf,
  readStats,
  type Stats,
  streaksOf,
  type Totals,
  tokensOf,
} from '../src/workspace/stats.ts';

const SHOWN = 8;
const COUNT_HEADS = ['Turns', 'Input', 'Output', 'Cost'];

/** The record holds no titles, so a deleted conversation leaves none behind. */
function createTitles(): (conversation: ConversationTotals) => string | null {
  const projects = new Map<string, Map<string, string>>();
  function titlesIn(project: string): Map<string, string> {
    try {
      return new Map(listConversations(findWorkspace(project)).map(({ id, title }) => [id, title]));
    } catch {
      return new Map();
    }
  }
  return ({ project, id }) => {
    if (!projects.has(project) && existsSync(project)) projects.set(project, titlesIn(project));
    return projects.get(project)?.get(id) ?? null;
  };
}

const most = <Entry extends Totals>(entries: Entry[]): Entry | undefined =>
  entries.reduce<Entry | undefined>((best, each) => (best && best.turns >= each.turns ? best : each), undefined);

const costOf = ({ costUsd, unpricedTokens }: Totals): string =>
  costUsd === null ? 'unknown' : `${formatCost(costUsd)}${unpricedTokens > 0 ? '+' : ''}`;

const countsOf = (totals: Totals): string[] => [
  String(totals.turns),
  formatTokens(totals.input),
  formatTokens(totals.output),
  costOf(totals),
];

function overview(stats: Stats, today: number, label: (conversation: ConversationTotals) => string): string {
  const { totals, days, models, conversations } = stats;
  const [favourite, longest] = [most(models), most(conversations)];
  const streak = streaksOf(days, today);
  const projects = new Set(conversations.map(({ project }) => project)).size;
  const cached = Math.round((100 * totals.cached) / (totals.input || 1));
  const rows = {
    Activity: `${plural(totals.turns, 'turn')}, ${plural(conversations.length, 'conversation')}, ${plural(projects, 'project')}`,
    'Active days': `${days.size}, with a streak of ${streak.current} (longest ${streak.longest})`,
    'Favourite model': inertLine(favourite?.model ?? ''),
    Longest: longest
      ? `${plural(longest.turns, 'turn')}, ${formatDuration(longest.ms)} of work: ${label(longest)}`
      : '',
    Tokens: `${formatTokens(tokensOf(totals))}, with ${cached}% of the input from the cache`,
    Cost:
      totals.costUsd !== null && totals.unpricedTokens > 0
        ? `${formatCost(totals.costUsd)}, and ${formatTokens(totals.unpricedTokens)} tokens at no known price`
        : costOf(totals),
  };
  return table(Object.entries(rows).map(([name, value]) => [style.dim(name), value]));
}

export async function run(context: CommandContext): Promise<CommandResult> {
  const stats = await readStats();
  const today = dayOf(Date.now());
  const titleOf = createTitles();
  const label = (each: ConversationTotals): string => {
    const title = titleOf(each);
    return title === null ? style.dim('deleted') : inertLine(title);
  };
  const top = <Entry>(entries: Entry[]): Entry[] => (context.flags.all ? entries : entries.slice(0, SHOWN));

  function text(): string {
    const { models, conversations } = stats;
    if (models.length === 0) return 'Nothing to count yet. Every turn from now on shows here.';
    const modelRows = top(models).map((each) => [inertLine(each.model), ...countsOf(each)]);
    const rows = top(conversations).map((each) => [
      style.dim(inertLine(each.id)),
      inertLine(basename(each.project)),
      label(each),
      ...countsOf(each),
    ]);
    const hidden = rows.length < conversations.length || modelRows.length < models.length;
    return [
      renderHeatmap(stats.days, today, process.stdout.columns || 80),
      overview(stats, today, label),
      table(modelRows, { head: ['Model', ...COUNT_HEADS], right: [1, 2, 3, 4] }),
      table(rows, { head: ['Id', 'Project', 'Conversation', ...COUNT_HEADS], right: [3, 4, 5, 6] }) +
        (hidden ? style.dim('\nThese used the most tokens. --all lists the rest.') : ''),
    ].join('\n\n');
  }

  const titled = (each: ConversationTotals): object => ({ ...each, title: titleOf(each) });
  const longest = most(stats.conversations);
  const data = context.json && {
    ...stats.totals,
    streak: streaksOf(stats.days, today),
    favouriteModel: most(stats.models)?.model ?? null,
    longestConversation: longest ? titled(longest) : null,
    days: Object.fromEntries([...stats.days].map(([day, turns]) => [dateOf(day).toISOString().slice(0, 10), turns])),
    models: stats.models,
    conversations: stats.conversations.map(titled),
  };
  return { data, text };
}
