// Messages to a conversation's writer, as files in an owner-only folder of the personal one. The sandbox hides that
// folder and no clone can write to it. A socket would cost each start a few milliseconds, and could not take a message
// back: here, whoever deletes the file has it, so one that the sender withdraws has certainly done nothing.
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  unlinkSync,
  watch,
} from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../host/attempt.ts';
import { describeError, UserError } from '../host/errors.ts';
import { writeJsonFile } from '../host/json-file.ts';
import { personalFolder } from '../host/paths.ts';
import { randomId } from '../journal/store.ts';
import { isHeldByOwner, notOwner } from './caller.ts';
import { type Effect, isMessage, type Message } from './message.ts';

type Letter = { expires: number; sender: number; message: unknown };
type Reply = { effect: Effect } | { error: { code: string; message: string } };

type Posted = {
  /** Undefined until the writer has replied. Throws the writer's refusal. */
  reply(): Effect | undefined;
  /** False when the writer has taken the message already. */
  withdraw(): boolean;
};

const POLL_MS = 250;

const mailbox = (): string => join(personalFolder(), 'control');

const take = (path: string): boolean => attempt(() => unlinkSync(path) ?? true) ?? false;

/** `expires` keeps the message of a sender that was killed from acting much later. */
export function post(id: string, writer: number, message: Message, expires: number): Posted {
  const path = join(mailbox(), `${id}.${writer}.${randomId()}`);
  writeJsonFile(path, { expires, sender: process.pid, message } satisfies Letter);
  const held = openSync(path, 'r');
  renameSync(path, `${path}.message`);
  return {
    withdraw() {
      const wasThere = take(`${path}.message`);
      closeSync(held);
      return wasThere;
    },
    reply() {
      if (!existsSync(`${path}.reply`)) return undefined;
      const reply = JSON.parse(readFileSync(`${path}.reply`, 'utf8')) as Reply;
      rmSync(`${path}.reply`);
      closeSync(held);
      if ('error' in reply) throw new UserError(reply.error.code, reply.error.message);
      return reply.effect;
    },
  };
}

/** Takes the messages for this conversation and process, also those already waiting. Returns the way to stop. */
export function listen(id: string, accept: (message: Message) => Promise<Effect>): () => void {
  const folder = mailbox();
  let timer: NodeJS.Timeout | undefined;

  async function handle(letter: Letter | undefined, isOwners: boolean): Promise<Effect> {
    if (!letter || !isMessage(letter.message)) {
      throw new UserError(
        'bad-message',
        'The message was not understood. Use one version of devstation on both sides.',
      );
    }
    if (!isOwners) throw notOwner();
    return accept(letter.message);
  }

  function collect(): void {
    for (const name of attempt(() => readdirSync(folder)) ?? []) {
      if (!name.startsWith(`${id}.${process.pid}.`) || !name.endsWith('.message')) continue;
      const path = join(folder, name);
      const letter = attempt(() => JSON.parse(readFileSync(path, 'utf8')) as Letter);
      const isOwners = isHeldByOwner(path, Number(letter?.sender));
      if (!take(path) || (letter && letter.expires < Date.now())) continue;
      const send = (reply: Reply): void => attempt(() => writeJsonFile(path.replace(/message$/, 'reply'), reply));
      handle(letter, isOwners).then(
        (effect) => send({ effect }),
        (error) => send({ error: describeError(error) }),
      );
    }
  }

  // The system allows only so many watchers.
  function pollInstead(): void {
    timer ??= setInterval(collect, POLL_MS).unref();
  }

  const watcher = attempt(() => {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return watch(folder, { persistent: false }, collect).on('error', pollInstead);
  });
  if (!watcher) pollInstead();
  collect();
  return () => {
    watcher?.close();
    clearInterval(timer);
  };
}
