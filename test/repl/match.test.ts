import { expect, test } from 'vitest';
import { pathSearch } from '../../src/repl/match.ts';

test('paths are ranked by name, then by path, then by letters in order', () => {
  const ranked = ['src/Total.js', 'src/cart/total.js', 'totals/a.js', 'to-do-tal.md', 'tools/tax/rule.js'];
  const search = pathSearch(['README.md', ...ranked.toReversed()]);
  expect(search('toTal', 10)).toEqual(ranked);
  expect(search('total', 2)).toEqual(ranked.slice(0, 2));
});
