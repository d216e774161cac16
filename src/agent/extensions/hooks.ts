import { UserError } from '../../host/errors.ts';
import { realPath } from '../../host/real-path.ts';
import type { Settings } from '../../host/settings-schema.ts';
import { argumentsOf } from '../arguments.ts';
import type { Extension } from '../extension.ts';
import type { Runtime } from '../runtime.ts';

type Hook = Settings['hooks']['beforeTool'][number];
type Host = Pick<Runtime, 'workspace' | 'settings' | 'conversation' | 'record' | 'shell'>;

const HOOK_SECONDS = 60;
const HOOK_OUTPUT = 4000;
const REFUSES = 2;

async function matching(hooks: Hook[], name: string): Promise<Hook[]> {
  if (!hooks.some(({ match }) => match)) return hooks;
  const { default: picomatch } = await import('picomatch');
  return hooks.filter(
    ({ match }) =>
      !match || picomatch.isMatch(name, `(${match})`, { dot: true, nocase: true, basename: !match.includes('/') }),
  );
}

/** The user's commands around tools and turns. Facts reach them as JSON on stdin and as variables, never in the command. */
export function hooks({ workspace, settings, conversation, record, shell }: Host): Extension {
  async function run(hook: Hook, facts: Record<string, unknown>, signal: AbortSignal, env?: Record<string, string>) {
    const { exitCode, output, notes, stopped } = await (await shell()).run(hook.command, {
      mode: conversation.mode,
      // A hook often runs project code, which the model can edit, so it stays in the sandbox unless told otherwise.
      needs: hook.outside ? ['outside'] : [],
      signal,
      timeoutSeconds: HOOK_SECONDS,
      outputLimit: HOOK_OUTPUT,
      input: JSON.stringify({ id: conversation.id, ...facts }),
      env,
    });
    const after = stopped === 'timeout' ? ` after its limit of ${HOOK_SECONDS} s` : '';
    const ending = stopped ? `was stopped${after}` : `failed with exit code ${exitCode}`;
    const problem =
      exitCode === 0
        ? undefined
        : [`The hook \`${hook.command}\` ${ending}.`, output.trim(), ...notes].filter(Boolean).join(' ');
    return { exitCode, output: output.trim(), problem };
  }

  return {
    coversHelpers: true,
    async beforeTool({ call, prepared }, signal) {
      // A tool that is called through `mcp` meets the same hooks as under its own name.
      const tool = prepared.effects.find((effect) => effect.kind === 'mcp')?.tool ?? call.name;
      for (const hook of await matching(settings.hooks.beforeTool, tool)) {
        const facts = {
          tool,
          subject: prepared.subject,
          arguments: tool === call.name ? argumentsOf(call) : (argumentsOf(call).arguments ?? {}),
        };
        const { exitCode, output, problem } = await run(hook, facts, signal, { DEVSTATION_TOOL: tool });
        if (exitCode === REFUSES)
          throw new UserError('refused', `Refused by the user's hook: ${output || hook.command}`);
        if (!problem) continue;
        // A guard that cannot answer has not said yes.
        record({ type: 'notice', text: problem });
        throw new UserError('refused', `Not run: ${problem}`);
      }
    },
    async afterTool(_allowed, { changes = [] }, signal) {
      const problems: string[] = [];
      for (const { path } of changes.filter(({ change }) => change !== 'deleted')) {
        const file = realPath(workspace.root, path);
        for (const hook of await matching(settings.hooks.afterEdit, path)) {
          const { problem } = await run(hook, { file }, signal, { DEVSTATION_FILE: file });
          if (problem) problems.push(problem);
        }
      }
      for (const text of problems) record({ type: 'notice', text });
      return problems.join('\n');
    },
    async turnEnding(outcome) {
      for (const hook of outcome === 'interrupted' ? [] : settings.hooks.turnEnd) {
        const facts = {
          outcome,
          answer: conversation.turn?.answer,
          files: [...(conversation.turn?.files.keys() ?? [])],
        };
        const { problem } = await run(hook, facts, new AbortController().signal, { DEVSTATION_OUTCOME: outcome });
        if (problem) record({ type: 'notice', text: problem });
      }
    },
  };
}
