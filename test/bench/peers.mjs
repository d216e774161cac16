// How each agent is configured and started. Every one keeps its defaults, except that it talks to the scripted
// server, onboarding is done, commands need no approval, and telemetry, updates and model-list fetches are off.
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
export const PEERS = resolve(process.env.PEERS ?? join(homedir(), '.cache', 'devstation-peers'));
/** The Node binary for pi, which needs 22.19 or later. */
export const PEER_NODE = process.env.PEER_NODE ?? process.execPath;
const MODEL = 'bench-model';
const KEY = 'dummy';

export const peers = {
  devstation: {
    headless: (goal) => ['run', goal, '-y'],
    files: () => ({}),
    env: ({ url }) => ({
      DEVSTATION_PROVIDER: 'openai-compatible',
      DEVSTATION_BASE_URL: `${url}/v1`,
      NO_UPDATE_NOTIFIER: '1',
      DEVSTATION_MODEL: MODEL,
      DEVSTATION_API_KEY: KEY,
    }),
  },
  codex: {
    pkg: '@openai/codex',
    headless: (goal) => ['exec', goal],
    files: ({ url, cwd }) => ({
      '.codex/config.toml': `model = "${MODEL}"
model_provider = "bench"
approval_policy = "never"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"

[features]
# remote catalogues and updates
apps = false
plugins = false
remote_plugin = false
daemon_updates = false
api_key_model_discovery = false
model_catalog_lookup = false

[tui]
show_tooltips = false # fetches announcements

[model_providers.bench]
name = "bench"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "BENCH_API_KEY"

[projects.${JSON.stringify(cwd)}]
trust_level = "trusted"
`,
      '.codex/app-server-daemon/settings.json': { updater: { autoUpdateEnabled: false } },
    }),
    env: () => ({ BENCH_API_KEY: KEY }),
  },
  claude: {
    pkg: '@anthropic-ai/claude-code',
    headless: (goal) => ['-p', goal],
    files: ({ cwd }) => ({
      '.claude.json': {
        hasCompletedOnboarding: true,
        theme: 'dark',
        customApiKeyResponses: { approved: [KEY], rejected: [] },
        projects: { [cwd]: { hasTrustDialogAccepted: true } },
      },
      '.claude/settings.json': { permissions: { defaultMode: 'acceptEdits', allow: ['Bash'] } },
    }),
    env: ({ url }) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
      DISABLE_AUTOUPDATER: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_ERROR_REPORTING: '1',
    }),
  },
  opencode: {
    pkg: 'opencode-ai',
    headless: (goal) => ['run', goal],
    files: ({ url }) => ({
      '.config/opencode/opencode.json': {
        model: `bench/${MODEL}`,
        enabled_providers: ['bench'],
        autoupdate: false,
        share: 'disabled',
        provider: {
          bench: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { [MODEL]: { limit: { context: 1_000_000, output: 100_000 } } },
          },
        },
      },
      // opencode installs its plugin SDK here on first start; these files mark that as done.
      '.config/opencode/node_modules/.keep': '',
      '.config/opencode/package.json': { dependencies: { '@opencode-ai/plugin': '*' } },
      '.config/opencode/package-lock.json': { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } },
    }),
    env: () => ({
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    }),
  },
  pi: {
    newerNode: true,
    pkg: '@earendil-works/pi-coding-agent',
    headless: (goal) => ['-p', goal],
    files: ({ url }) => ({
      '.pi/agent/settings.json': { defaultProvider: 'bench', defaultModel: MODEL },
      '.pi/agent/models.json': {
        providers: {
          bench: {
            baseUrl: `${url}/v1`,
            api: 'openai-completions',
            apiKey: KEY,
            models: [{ id: MODEL, contextWindow: 1_000_000 }],
          },
        },
      },
    }),
    env: () => ({ PI_OFFLINE: '1', PI_TELEMETRY: '0' }),
  },
};

/** Where an agent's executable is, once installed. The PATH is never searched. */
export function binOf(name) {
  if (peers[name].pkg) return join(PEERS, name, 'node_modules/.bin', name);
  return resolve(process.env.DEVSTATION_BIN ?? join(CHECKOUT, 'dist/devstation.cjs'));
}

/** Writes the peer's configuration under `home`; returns its whole environment and command lines. */
export function prepare(name, { home, cwd, url }) {
  const peer = peers[name];
  const bin = binOf(name);
  mkdirSync(home, { recursive: true });
  for (const [path, content] of Object.entries(peer.files({ url, cwd }))) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  }
  const TMPDIR = join(home, 'tmp');
  mkdirSync(TMPDIR, { recursive: true });
  const base = {
    PATH: `${dirname(peer.newerNode ? PEER_NODE : process.execPath)}:/usr/bin:/bin`,
    HOME: home,
    TMPDIR,
    TERM: 'xterm-256color',
    LANG: 'C.UTF-8',
    SHELL: '/bin/bash',
    // Keeps agents away from the desktop's message buses and keyring.
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${TMPDIR}/no-bus`,
    DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${TMPDIR}/no-bus`,
  };
  return {
    bin,
    cwd,
    env: { ...base, ...peer.env({ url }) },
    headless: (goal) => [bin, ...peer.headless(goal)],
  };
}
