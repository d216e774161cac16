export type Protocol = 'chat' | 'responses' | 'messages' | 'ollama' | 'embedded';

type Preset = {
  /** As people write it. */
  label: string;
  protocol: Protocol;
  baseUrl?: string;
  /** The provider's usual key. Only hosted services have one. */
  variable?: string;
  /** Where to make a key. */
  keysAt?: string;
  defaultModel?: string;
  /** Matches the names of the provider's own models. Providers without it serve other makers' models, often as `maker/name`. */
  family?: RegExp;
  /** What to do when nothing answers at the address. */
  start?: string;
};

/** With several keys exported and no provider chosen, the first here wins. */
export const PRESETS = {
  anthropic: {
    label: 'Anthropic',
    protocol: 'messages',
    baseUrl: 'https://api.anthropic.com',
    variable: 'ANTHROPIC_API_KEY',
    keysAt: 'https://platform.claude.com/settings/keys',
    defaultModel: 'claude-sonnet-5-6',
    family: /^claude-/,
  },
  openai: {
    label: 'OpenAI',
    protocol: 'responses',
    baseUrl: 'https://api.openai.com/v1',
    variable: 'OPENAI_API_KEY',
    keysAt: 'https://platform.openai.com/api-keys',
    defaultModel: 'gpt-6.2-sol',
    family: /^(gpt-|o)\d/,
  },
  openrouter: {
    label: 'OpenRouter',
    protocol: 'chat',
    baseUrl: 'https://openrouter.ai/api/v1',
    variable: 'OPENROUTER_API_KEY',
    keysAt: 'https://openrouter.ai/keys',
    defaultModel: 'anthropic/claude-sonnet-5.6',
  },
  gemini: {
    label: 'Google Gemini',
    protocol: 'chat',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    variable: 'GEMINI_API_KEY',
    keysAt: 'https://aistudio.google.com/apikey',
    defaultModel: 'gemini-4-hydrogen',
    family: /^gemini-/,
  },
  deepseek: {
    label: 'DeepSeek',
    protocol: 'chat',
    baseUrl: 'https://api.deepseek.com/v1',
    variable: 'DEEPSEEK_API_KEY',
    keysAt: 'https://platform.deepseek.com/api_keys',
    defaultModel: 'deepseek-flash',
    family: /^deepseek-/,
  },
  groq: {
    label: 'Groq',
    protocol: 'chat',
    baseUrl: 'https://api.groq.com/openai/v1',
    variable: 'GROQ_API_KEY',
    keysAt: 'https://console.groq.com/keys',
    defaultModel: 'openai/gpt-oss-120b',
  },
  mistral: {
    label: 'Mistral',
    protocol: 'chat',
    baseUrl: 'https://api.mistral.ai/v1',
    variable: 'MISTRAL_API_KEY',
    keysAt: 'https://console.mistral.ai/api-keys',
    defaultModel: 'mistral-large-latest',
    family: /^(mi|mini|code|dev|magi)stral-/,
  },
  ollama: {
    label: 'Ollama',
    protocol: 'ollama',
    baseUrl: 'http://localhost:11434/v1',
    start: 'Start it with `ollama serve`',
  },
  lmstudio: {
    label: 'LM Studio',
    protocol: 'chat',
    baseUrl: 'http://localhost:1234/v1',
    start: 'Start it with `lms server start`',
  },
  'openai-compatible': { label: 'OpenAI-compatible server', protocol: 'chat' },
  local: { label: 'Embedded model', protocol: 'embedded' },
} satisfies Record<string, Preset>;

export type Provider = keyof typeof PRESETS;

export const PROVIDERS = Object.keys(PRESETS) as Provider[];
export const presetOf = (provider: Provider): Preset => PRESETS[provider];
export const isProvider = (name: string): name is Provider => Object.hasOwn(PRESETS, name);

export const makerOf = (model: string): Provider | undefined =>
  PROVIDERS.find((provider) => presetOf(provider).family?.test(model));

/** The hosted service at this URL's origin, if any. */
export function serviceAt(url: string): Provider | undefined {
  const origin = `${new URL(url).origin}/`;
  return PROVIDERS.find((provider) => {
    const { variable, baseUrl } = presetOf(provider);
    return variable && `${baseUrl}/`.startsWith(origin);
  });
}
