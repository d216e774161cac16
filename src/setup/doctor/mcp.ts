import { reportOf } from '../../command/mcp-report.ts';
import { plural } from '../../terminal/format.ts';
import { createHub } from '../../tools/mcp/hub.ts';
import { awaitServers } from '../../tools/mcp/wait.ts';
import { broken, brokenBy, type Check, type Finding, ok, warning } from './finding.ts';

const PATIENCE_MS = 15_000;

function findingsOf({ name, source, state, error, warnings, tools }: ReturnType<typeof reportOf>): Finding[] {
  const cause = `${name}: ${error}`;
  const retry = `\`devstation mcp ${name}\``;
  if (state === 'disabled' || state === 'overridden') return [];
  // These errors end with their own fix.
  if (state === 'invalid' || state === 'needs-login') return [brokenBy(cause)];
  if (state === 'untrusted')
    return [warning(`${name} comes with this project and is not started`, 'Review it with `devstation trust`.')];
  if (state === 'failed') return [broken(cause, `Correct its entry in ${source}, then try ${retry}.`)];
  if (state !== 'ready') return [warning(`${name} has not answered in 15 s`, `${retry} waits for it.`)];
  const faults = warnings.map((text) => warning(`${name}: ${text}`, `See ${retry}.`));
  return faults.length > 0 ? faults : [ok(`${name} offers ${plural(tools.length, 'tool')}`)];
}

/** Starts each trusted server. A session's own are left running. */
export const checkMcp: Check = async ({ workspace, session, signal }) => {
  const hub = (await session?.agent.mcp.hub()) ?? createHub(workspace, () => {});
  try {
    const { servers, skipped } = await hub.load();
    await awaitServers(servers, signal, PATIENCE_MS);
    const findings = [...servers, ...skipped].map(reportOf).flatMap(findingsOf);
    return findings.length > 0 ? findings : ok('No servers');
  } finally {
    if (!session) await hub.close();
  }
};
