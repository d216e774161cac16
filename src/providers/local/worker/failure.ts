import type { Failed } from '../messages.ts';

export class Failure extends Error {
  readonly kind: Failed['kind'];

  constructor(kind: Failed['kind'], message: string) {
    super(message);
    this.kind = kind;
  }
}

export const reportOf = (error: Error, kind: Failed['kind']): Failed => ({
  type: 'failed',
  kind: error instanceof Failure ? error.kind : kind,
  cause: error.message.replace(/\.?\n.*|\.$/s, '').slice(0, 300),
});
