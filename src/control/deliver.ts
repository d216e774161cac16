// The sender's side: to the writer if there is one, else to the stored conversation.
import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandContext, CommandResult } from '../command/command.ts';
import { errorCode, UserError } from '../host/errors.ts';
import { lockHolder } from '../host/lock.ts';
import { conversationFolder } from '../journal/store.ts';
import { requireOwner } from './caller.ts';
import { post } from './mailbox.ts';
import { BUSY, type Effect, type Message } from './message.ts';

const PATIENCE_MS = 8000;
const REPLY_POLL_MS = 5;

const WORDS: Record<Effect, (id: string) => string> = {
  steered: (id) => `Sent. ${id} reads it before its next step.`,
  started: (id) => `Sent. ${id} is working on it.`,
  answered: (id) => `Answered. ${id} goes on.`,
  pausing: (id) => `${id} pauses before its next step. To go on: devstation resume ${id}`,
  resumed: (id) => `${id} goes on where it is open.`,
};

type Route = { id: string; folder: string; writer: number; deadline: number; signal: AbortSignal };

/** Undefined when the writer left without taking the message. */
export async function exchange(
  { id, folder, writer, deadline, signal }: Route,
  message: Message,
): Promise<Effect | undefined> {
  const posted = post(id, writer, message, deadline);
  for (;;) {
    await sleep(REPLY_POLL_MS);
    // In this order, so that a last reply is never missed.
    const isGone = lockHolder(folder) !== writer;
    const effect = posted.reply();
    if (effect) return effect;
    if (!isGone && !signal.aborted && Date.now() < deadline) continue;
    if (!posted.withdraw()) {
      throw new UserError(
        'no-reply',
        `Process ${writer} took the message but gave no reply. See \`devstation status ${id}\`.`,
      );
    }
    signal.throwIfAborted();
    if (isGone) return undefined;
    throw new UserError(
      'unreachable',
      `Process ${writer} holds conversation ${id} but does not respond, so nothing was sent. ` +
        'It may be suspended (Ctrl-Z), or use another DEVSTATION_HOME.',
    );
  }
}

/** `stored` acts on a conversation that has no writer. If another process becomes the writer first, it throws `locked`. */
export async function deliver<Stored>(
  { workspace, signal }: CommandContext,
  id: string,
  message: Message,
  stored: () => Promise<Stored>,
): Promise<CommandResult | Stored> {
  const folder = conversationFolder(workspace, id);
  for (const deadline = Date.now() + PATIENCE_MS; ; ) {
    const writer = lockHolder(folder);
    requireOwner(writer);
    try {
      if (!writer) return await stored();
      const effect = await exchange({ id, folder, writer, deadline, signal }, message);
      if (effect) return { data: { id, effect }, text: () => WORDS[effect](id) };
    } catch (error) {
      const passes = errorCode(error) === BUSY || errorCode(error) === 'locked';
      if (!passes || Date.now() > deadline - 1000) throw error;
      // Two claimants of a lock can both step back, so they wait for different times.
      await sleep(10 + Math.random() * 50, undefined, { signal });
    }
  }
}
