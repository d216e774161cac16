import { defineConfig } from 'vitest/config';

// These install from the registry again and again, so they have a command of their own: npm run test:install.
const INSTALLS = ['test/install/*.test.ts'];

export default defineConfig(({ mode }) => ({
  test: {
    include: mode === 'install' ? INSTALLS : ['test/**/*.test.ts'],
    exclude: mode === 'install' ? [] : INSTALLS,
    // Most tests wait on child processes, so more workers than cores still helps.
    maxWorkers: 3,
    testTimeout: mode === 'install' ? 600_000 : 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 25 } },
  },
}));
