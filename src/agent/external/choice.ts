// Whether a model or another agent does the work. With a model, nothing beyond this file loads.
import { UserError } from '../../host/errors.ts';
import type { Model } from '../../providers/model.ts';
import type { ModelChooser, ModelWishes } from '../model-choice.ts';
import type { Runtime } from '../runtime.ts';
import type { Engine } from './engine.ts';
import { dropApproval } from './saved-approval.ts';

/** Takes the provider's place in `model.changed`. */
const OTHER_AGENT = 'agent';

export type EngineWishes = ModelWishes & {
  /** Another agent to do the work: a known name or a command line, as the user typed it. */
  engine?: string;
};

type EngineChooser = ModelChooser & {
  engine(): Engine | undefined;
  /** A failed switch changes nothing. */
  useEngine(typed: string): Promise<Model>;
};

/** What the rest of the program sees of an agent where it expects a model. */
const asModel = ({ name }: Engine): Model => ({
  provider: OTHER_AGENT,
  name,
  maxOutput: 0,
  efforts: [],
  editTool: 'edit',
  costCeiling: () => null,
  complete: () => Promise.reject(ownAffair(name)),
});

export const ownAffair = (name: string): UserError =>
  new UserError('usage', `${name} manages its own model and context. Switch to a model with /model for this.`);

export function withEngines(
  models: ModelChooser,
  { workspace, settings, conversation, record }: Pick<Runtime, 'workspace' | 'settings' | 'conversation' | 'record'>,
  wishes: EngineWishes,
): EngineChooser {
  let engine: Engine | undefined;
  let isDecided = false;

  async function useEngine(typed: string): Promise<Model> {
    if (settings.budget !== undefined) {
      throw new UserError(
        'budget',
        'A budget cannot be kept while another agent does the work. Remove one of the two.',
      );
    }
    const next = (await import('./engine.ts')).createEngine(typed, workspace);
    await engine?.close();
    [engine, isDecided] = [next, true];
    if (conversation.model?.provider !== OTHER_AGENT || conversation.model.model !== next.name) {
      record({ type: 'model.changed', provider: OTHER_AGENT, model: next.name });
    }
    return asModel(next);
  }

  async function firstChoice(): Promise<string | undefined> {
    if (wishes.engine || wishes.model || conversation.model?.provider !== OTHER_AGENT) return wishes.engine;
    const typed = (await import('./remembered.ts')).recallAgent(workspace, conversation);
    if (typed) return typed;
    const text = 'Another agent worked here before. Your default model goes on, unless you name one with --agent.';
    record({ type: 'notice', text });
    return undefined;
  }

  async function use(name?: string): Promise<Model> {
    if (engine && !name) return asModel(engine);
    const typed = isDecided || name ? undefined : await firstChoice();
    if (typed) return useEngine(typed);
    isDecided = true;
    const model = await models.use(name);
    dropApproval({ conversation, record });
    await engine?.close();
    engine = undefined;
    return model;
  }

  return {
    ...models,
    use,
    useEngine,
    engine: () => engine,
    setEffort: (level) => (engine ? Promise.reject(ownAffair(engine.name)) : models.setEffort(level)),
    turnEnded: async () => (engine ? undefined : models.turnEnded()),
  };
}
