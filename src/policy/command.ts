import type { Effect } from './effects.ts';
import type { Finding, PolicyContext } from './finding.ts';

export function commandFindings(effect: Extract<Effect, { kind: 'command' }>, _context: PolicyContext): Finding[] {
  if (effect.outside) return [{ risk: 'gated', reason: 'runs outside the sandbox', needs: ['outside'] }];
  return [{ risk: 'read', reason: 'runs a command', unproven: true }];
}
