import type { CommandContext } from '../../command/command.ts';

/** `warning`: devstation works, with less. `broken` makes the exit code 1. */
export type Finding = { status: 'ok' | 'warning' | 'broken'; detail: string; fix?: string };

/** A thrown error counts as `broken`, with its message. */
export type Check = (context: CommandContext) => Promise<Finding | Finding[]>;

export const ok = (detail: string): Finding => ({ status: 'ok', detail });
export const warning = (detail: string, fix: string): Finding => ({ status: 'warning', detail, fix });
export const broken = (detail: string, fix?: string): Finding => ({ status: 'broken', detail, fix });

/** An error's message gives its cause, with the server's own words in brackets, and then its fix. */
export function brokenBy(message: string): Finding {
  const [, cause = message, fix] = /^(.*?(?:\(\d+: .*\))?)\. (.*)$/s.exec(message) ?? [];
  return broken(cause, fix);
}
