import { describeError } from '../../host/errors.ts';
import { writtenPaths } from '../../policy/effects.ts';
import type { Activity, Recorder } from '../../workspace/checkpoints/recorder.ts';
import type { AllowedCall, Extension } from '../extension.ts';
import type { Runtime } from '../runtime.ts';

// By then the request is on its way, and an answer that comes at once has cost nothing.
const SNAPSHOT_DELAY_MS = 200;

type Options = Pick<Runtime, 'workspace' | 'conversation' | 'record' | 'shell'>;

/** Records what each turn does to files. List it last, so that no other extension refuses a call that it has begun. */
export function checkpointing({ workspace, conversation, record, shell }: Options): Extension {
  let turn = 0;
  let timer: NodeJS.Timeout | undefined;
  let recorder: Promise<Recorder> | undefined;
  let lastNotice = '';

  function notify(text: string): void {
    if (text !== lastNotice) record({ type: 'notice', text });
    lastNotice = text;
  }

  /** A checkpoint's trouble never stops the turn. */
  async function withRecorder(use: (recorder: Recorder) => Promise<void>): Promise<void> {
    recorder ??= import('../../workspace/checkpoints/recorder.ts').then(({ createRecorder }) =>
      createRecorder({ workspace, id: conversation.id, turn, notify }),
    );
    await recorder.then(use).catch((error: unknown) => {
      notify(`Undo may not cover this turn. ${describeError(error).message}`);
    });
  }

  return {
    turnStarted(number) {
      turn = number;
      if (conversation.mode === 'plan') return;
      timer = setTimeout(() => withRecorder(async ({ prepare }) => prepare()), SNAPSHOT_DELAY_MS).unref();
    },
    beforeAgent: () => withRecorder(({ begin }) => begin({ kind: 'agent' })),
    afterAgentCall: (call) => void withRecorder(async ({ noteCall }) => noteCall(call)),
    async beforeTool(allowed) {
      const activity = activityOf(allowed);
      if (!activity) return;
      if (activity.kind === 'command')
        activity.isConfined &&= (await (await shell()).sandbox(conversation.mode)).active;
      await withRecorder(({ begin }) => begin(activity));
    },
    async afterTool(allowed) {
      if (activityOf(allowed)) await withRecorder(({ end }) => end());
      return undefined;
    },
    async turnEnding() {
      clearTimeout(timer);
      if (!recorder) return;
      await withRecorder(async ({ finish }) => {
        const files = await finish();
        if (files) record({ type: 'checkpoint.saved', turn, files });
      });
      recorder = undefined;
    },
  };
}

/** Undefined for a call that changes no file. Whatever changes while it runs is the user's doing. */
function activityOf({ prepared: { effects }, verdict }: AllowedCall): Activity | undefined {
  if (verdict.risk === 'read') return undefined;
  if (effects.some((effect) => effect.kind === 'mcp' && !effect.readOnly)) return { kind: 'command' };
  if (effects.some(({ kind }) => kind === 'command')) {
    return { kind: 'command', isConfined: !verdict.needs.includes('outside') };
  }
  const paths = writtenPaths(effects);
  return paths.length > 0 ? { kind: 'edit', paths } : undefined;
}
