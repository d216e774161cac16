// The state of the MCP servers, as data and for people.
import { maskSecrets } from '../host/secrets.ts';
import { plural } from '../terminal/format.ts';
import { inertLine } from '../terminal/inert.ts';
import { style } from '../terminal/style.ts';
import { table } from '../terminal/table.ts';
import { unsetWarning } from '../tools/mcp/hub.ts';
import type { Server } from '../tools/mcp/server.ts';
import type { SkippedEntry } from '../workspace/mcp-config.ts';
import { targetOf } from '../workspace/mcp-definition.ts';

type ServerReport = {
  name: string;
  source: string;
  state: Server['state'] | SkippedEntry['state'];
  target?: string;
  error?: string;
  warnings: string[];
  tools: { name: string; description: string; readOnly: boolean }[];
};

const NAMES_SHOWN = 15;

export function reportOf(entry: Server | SkippedEntry): ServerReport {
  const { name, file, state, written, error } = entry;
  const isUsable = 'tools' in entry;
  const warnings = isUsable ? [unsetWarning(entry.unset) ?? [], entry.skipped.map((why) => `Left out ${why}.`)] : [];
  return {
    name,
    source: file.source,
    state,
    target: written && maskSecrets(targetOf(written)),
    error: state === 'starting' ? undefined : error,
    warnings: warnings.flat(),
    tools: isUsable ? entry.tools.map(({ name, description, readOnly }) => ({ name, description, readOnly })) : [],
  };
}

const shortName = ({ name }: { name: string }): string => name.replace(/^mcp__.*?__/, '');

function stateWord({ state }: ServerReport): string {
  if (state === 'ready') return style.green(state);
  if (state === 'failed' || state === 'invalid') return style.red(state);
  return state === 'disabled' || state === 'overridden' ? style.dim(state) : style.yellow(state.replace('-', ' '));
}

function rowsOf(report: ServerReport, withNames: boolean): string[][] {
  const { name, source, state, target, error, warnings, tools } = report;
  const names = tools.slice(0, NAMES_SHOWN).map(shortName).join(', ') + (tools.length > NAMES_SHOWN ? ', …' : '');
  const lines = [
    error && inertLine(error.replace(/^[a-z]/, (letter) => letter.toUpperCase())),
    state === 'starting' && 'It has not answered yet.',
    state === 'ready' && plural(tools.length, 'tool') + (withNames && names ? `: ${names}` : ''),
    ...warnings.map((warning) => style.yellow(inertLine(warning))),
    target && style.dim(inertLine(`${target} · ${source}`)),
  ].filter((line) => typeof line === 'string');
  return lines.map((line, index) => (index ? ['', '', line] : [style.bold(inertLine(name)), stateWord(report), line]));
}

export function describeServers(reports: ServerReport[]): string {
  if (reports.length === 0) return 'No MCP servers. Add one with `mcp add NAME -- COMMAND` or `mcp add NAME URL`.';
  const rows = reports.flatMap((report) => rowsOf(report, true));
  return table(rows, { wrap: true });
}

export function describeTools(report: ServerReport): string {
  const rows = report.tools.map((tool) => [
    shortName(tool),
    tool.readOnly ? style.green('read-only') : style.yellow('asks'),
    style.dim(inertLine(tool.description).replace(/(?<=\.) .*/, '')),
  ]);
  return [table(rowsOf(report, false), { wrap: true }), table(rows, { indent: 2 })].filter(Boolean).join('\n\n');
}
