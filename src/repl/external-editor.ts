import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UserError } from '../host/errors.ts';
import { childEnvironment } from '../host/secrets.ts';
import { readText } from '../host/text.ts';

/** Opens `text` in the user's editor and resolves with what they saved. */
export async function editElsewhere(text: string): Promise<string> {
  const windows = process.platform === 'win32';
  const editor = process.env.VISUAL || process.env.EDITOR || (windows ? 'notepad' : 'vi');
  const folder = mkdtempSync(join(tmpdir(), 'devstation-'));
  const file = join(folder, 'message.md');
  try {
    writeFileSync(file, text);
    // The setting is a shell command, such as `code --wait`. The path goes by variable, so it needs no escaping.
    const command = `${editor} "${windows ? '%DEVSTATION_DRAFT%' : '$DEVSTATION_DRAFT'}"`;
    const env = { ...childEnvironment(), DEVSTATION_DRAFT: file };
    const [code] = await once(spawn(command, { shell: true, stdio: 'inherit', env }), 'exit');
    if (code !== 0) {
      throw new UserError('editor', `${editor} failed, so the draft is unchanged. Set EDITOR to the editor you use.`);
    }
    return ((await readText(file)) ?? text).replaceAll('\r\n', '\n').replace(/\n$/, '');
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
