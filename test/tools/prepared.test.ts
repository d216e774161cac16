// What happens between `prepare` and `run`, and on other systems, cannot be staged through the command line.
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findWorkspace } from '../../src/host/paths.ts';
import { editTool } from '../../src/tools/edit.ts';
import { attachFile } from '../../src/tools/files/attach.ts';
import { writeTool } from '../../src/tools/write.ts';
import { scratchFolder } from '../support/project.mjs';

async function withAttachedFile() {
  const workspace = findWorkspace(scratchFolder());
  const path = join(workspace.root, 'f');
  writeFileSync(path, 'a\nb\n');
  const { seen } = await attachFile(workspace, 'f');
  return { path, context: { workspace, conversation: { seen: new Map(Object.entries(seen)) } } };
}

test('a change made while an approval waits stops a write and survives an edit', async () => {
  const { path, context } = await withAttachedFile();
  const write = await writeTool.prepare({ path, content: 'new\n' }, context);
  const edit = await editTool.prepare({ path, old_string: 'a', new_string: 'A' }, context);
  expect(write.diff).toContain('+new');
  writeFileSync(path, 'a\nB\n');
  await expect(write.run({})).rejects.toThrow('changed since you read it');
  expect((await edit.run({})).seen).toEqual({});
  expect(readFileSync(path, 'utf8')).toBe('A\nB\n');
});

test('a path that became a link while an approval waited is not followed', async () => {
  const { path, context } = await withAttachedFile();
  const write = await writeTool.prepare({ path: 'new', content: 'x' }, context);
  symlinkSync(path, join(context.workspace.root, 'new'));
  await expect(write.run({})).rejects.toThrow('leads elsewhere');
});

test('on Windows no file is named nul', async () => {
  const { context } = await withAttachedFile();
  const platform = Object.getOwnPropertyDescriptor(process, 'platform');
  onTestFinished(() => void Object.defineProperty(process, 'platform', platform));
  Object.defineProperty(process, 'platform', { value: 'win32' });
  await expect(writeTool.prepare({ path: 'logs/NUL.txt', content: '' }, context)).rejects.toThrow('device on Windows');
});
