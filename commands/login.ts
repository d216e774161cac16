import { readPipedInput } from '../src/cli/piped-input.ts';
import type { CommandContext, CommandResult } from '../src/command/command.ts';
import { UserError } from '../src/host/errors.ts';
import { providerNamed } from '../src/providers/naming.ts';
import { PROVIDERS, type Provider } from '../src/providers/presets.ts';
import { connect, takesKey } from '../src/setup/connect.ts';
import { offerWays } from '../src/setup/first-run.ts';

const text = (flag: unknown): string | undefined => (typeof flag === 'string' && flag.trim()) || undefined;

/** Undefined when a form can ask for it. */
async function pipedKey(context: CommandContext, provider: Provider, canAsk: boolean): Promise<string | undefined> {
  if (canAsk || !takesKey(provider)) return undefined;
  if (context.session) throw new UserError('usage', `Pipe the key to \`devstation login ${provider}\` instead.`);
  const piped = await readPipedInput(true, context.signal);
  const lines = ('text' in piped ? piped.text : '').split('\n').filter((line) => /^\s*[^\s#]/.test(line));
  if (lines.length > 1) throw new UserError('auth', 'The piped text has several lines. Pipe the key alone.');
  // A line of a .env file holds the key too.
  const [, , key = ''] = /^(?:(?:export )?[A-Z_]+_(?:KEY|TOKEN)=)?(["']?)(.*)\1$/.exec(lines[0]?.trim() ?? '') ?? [];
  return key;
}

export async function run(context: CommandContext): Promise<CommandResult | undefined> {
  const { args, flags } = context;
  const questions = process.stdin.isTTY ? await context.questions() : undefined;
  const baseUrl = text(flags['base-url']);
  const typed = args[0] ?? (baseUrl && 'openai-compatible');
  if (!typed && !questions) {
    throw new UserError('usage', `Name a provider, as in \`devstation login openai\`: ${PROVIDERS.join(', ')}.`);
  }
  const provider = typed ? providerNamed(typed) : undefined;
  const key = provider && (await pipedKey(context, provider, Boolean(questions)));
  const result = provider
    ? await connect(context, provider, { baseUrl, key, model: text(flags.model) })
    : questions && (await offerWays(context, questions));
  return result ?? { data: null, text: () => 'Nothing was changed.', exitCode: 1 };
}
