import { expect, test } from 'vitest';
import { renderRule } from '../../src/repl/rule.ts';
import { unstyled } from '../../src/terminal/style.ts';
import { widthOf } from '../../src/terminal/width.ts';

const standing = {
  folder: '/srv/work/日本語-shop',
  mode: 'plan',
  model: { provider: 'openrouter', model: 'vendor/a-rather-long-model-name', contextWindow: 1000 },
  contextTokens: 120,
  usage: { input: 100, cached: 0, output: 20, costUsd: 0.25 },
};

test.each([
  [100, /^── vendor\/a-rather-long-model-name · \/srv\/work\/日本語-shop · plan mode ─+ 12% context · \$0\.25 ──$/],
  [64, /^── a-rather-long-m… · 日本語-shop · plan mode ─+ 12% context ──$/],
  [40, /^── a-rather-long-m… · plan mode ─+$/],
  [10, /^plan mode$/],
])('in %i columns', (columns, expected) => {
  expect(unstyled(renderRule(standing, columns))).toMatch(expected);
});

test('it fits every width, and keeps the mode for as long as that fits', () => {
  for (let columns = 1; columns < 120; columns++) {
    const rule = renderRule(standing, columns);
    expect(widthOf(rule)).toBeLessThanOrEqual(columns);
    expect(rule.includes('plan mode')).toBe(columns >= 9);
  }
});
