import { messagesTokens, requestTokens, textTokens } from '../src/agent/size.ts';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { readConversation } from '../src/command/conversation.ts';
import type { Conversation } from '../src/journal/conversation.ts';
import { formatCost, formatTokens } from '../src/terminal/format.ts';
import { style } from '../src/terminal/style.ts';
import { table } from '../src/terminal/table.ts';

const PARTS = {
  system: 'System text',
  tools: 'Tool definitions',
  user: 'Your messages',
  assistant: 'Replies',
  results: 'Tool results',
};
const BAR = 24;

/** Estimates, scaled so that they add up to the provider's own count. */
function contextParts(conversation: Readonly<Conversation>, total: number): Record<string, number> {
  const { context, messages } = conversation;
  const ofRole = (role: string): number => messagesTokens(messages.filter((message) => message.role === role));
  const parts = Object.entries({
    system: textTokens(context?.system ?? ''),
    tools: context ? textTokens(JSON.stringify(context.tools)) : 0,
    user: ofRole('user'),
    assistant: ofRole('assistant'),
    results: ofRole('tool'),
  });
  const sum = parts.reduce((all, [, tokens]) => all + tokens, 0) || 1;
  return Object.fromEntries(parts.map(([name, tokens]) => [name, Math.round((tokens * total) / sum)]));
}

export async function run(context: CommandContext): Promise<CommandResult> {
  const conversation = readConversation(context, context.args[0]);
  const { id, usage, model } = conversation;
  const tokens = requestTokens(conversation).total;
  const window = model?.contextWindow ?? null;
  const parts = contextParts(conversation, tokens);
  const cacheHitRate = usage.input > 0 ? Number((usage.cached / usage.input).toFixed(3)) : null;

  function text(): string {
    if (tokens === 0) return 'Nothing used yet.';
    const percent = (share: number): string => `${Math.round(share * 100)}%`;
    const totals = [
      ['Cost', usage.costUsd === null ? 'unknown: this model has no listed price' : formatCost(usage.costUsd)],
      ['Input', `${formatTokens(usage.input)} tokens, ${percent(cacheHitRate ?? 0)} from the cache`],
      ['Output', `${formatTokens(usage.output)} tokens`],
      [
        'Context',
        `${formatTokens(tokens)} tokens${window ? ` of ${formatTokens(window)} (${percent(tokens / window)})` : ''}`,
      ],
    ];
    const shares = Object.entries(PARTS).map(([name, label]) => {
      const size = parts[name] ?? 0;
      return [style.dim(label), formatTokens(size), style.cyan('━'.repeat(Math.ceil((size / tokens) * BAR)))];
    });
    const head = table(totals.map(([label = '', value = '']) => [style.dim(label), value]));
    return `${head}\n${table(shares, { indent: 2, right: [1] })}`;
  }
  return { data: { id, ...usage, cacheHitRate, context: { tokens, window, parts } }, text };
}
