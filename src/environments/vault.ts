// An environment's secrets as they lie on disk. Each environment has a key of its own, which is never replaced.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import * as v from 'valibot';
import { UserError } from '../host/errors.ts';
import type { Keychain } from './keychain.ts';

export type Values = Record<string, string>;

export const valuesSchema = v.record(v.string(), v.string());
export const vaultSchema = v.variant('protection', [
  v.object({ protection: v.literal('file'), values: valuesSchema }),
  v.object({
    protection: v.literal('keychain'),
    keyId: v.pipe(v.string(), v.hexadecimal()),
    names: v.array(v.string()),
    sealed: v.string(),
  }),
]);
type Vault = v.InferOutput<typeof vaultSchema>;

export const EMPTY_VAULT: Vault = { protection: 'file', values: {} };

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export const secretNames = (vault: Vault): string[] =>
  vault.protection === 'file' ? Object.keys(vault.values) : vault.names;

function encrypt(values: Values, keyId: string, key: Buffer): Vault {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key, nonce);
  const bytes = Buffer.concat([nonce, cipher.update(JSON.stringify(values)), cipher.final(), cipher.getAuthTag()]);
  return { protection: 'keychain', keyId, names: Object.keys(values), sealed: bytes.toString('base64') };
}

function decrypt(sealed: string, key: Buffer): Values {
  const bytes = Buffer.from(sealed, 'base64');
  const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
  decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
  const text = Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
  return JSON.parse(text.toString()) as Values;
}

async function sealWithNewKey(values: Values, keychain: Keychain): Promise<Vault> {
  if (Object.keys(values).length === 0) return EMPTY_VAULT;
  const [keyId, key] = [randomBytes(12).toString('hex'), randomBytes(32)];
  const isKept = await keychain.write(keyId, key.toString('hex'));
  return isKept ? encrypt(values, keyId, key) : { protection: 'file', values };
}

/** `seal` makes the next vault. Secrets that were encrypted once never fall back to a plain file. */
export async function openVault(
  name: string,
  vault: Vault,
  keychain: Keychain,
): Promise<{ values: Values; seal(values: Values): Promise<Vault> }> {
  if (vault.protection === 'file') return { values: vault.values, seal: (values) => sealWithNewKey(values, keychain) };
  const again = `run \`devstation env delete ${name}\` and create it again`;
  const stored = await keychain.read(vault.keyId);
  if (!stored) {
    const cause = `The keychain did not give the key of environment ${name}.`;
    throw new UserError('keychain', `${cause} Log in and unlock it. If the key is gone, ${again}.`);
  }
  const key = Buffer.from(stored, 'hex');
  try {
    return { values: decrypt(vault.sealed, key), seal: async (values) => encrypt(values, vault.keyId, key) };
  } catch {
    throw new UserError(
      'damaged',
      `The secrets of environment ${name} do not fit their key. Restore them, or ${again}.`,
    );
  }
}
