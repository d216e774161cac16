// What the local and the remote transport share.
import type { Transport } from '@modelcontextprotocol/client';

/** `ending` says why it closed, when that was not our wish. */
export type ServerTransport = Transport & { ending?: string };

export const LARGEST_MESSAGE = 32 * 2 ** 20;
export const TOO_LARGE = 'it sent a message of over 32 MB';
