// Adds and removes servers. The rest of the file stays as it was written, with its comments and encoding.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { applyEdits, createScanner, findNodeAtLocation, modify, type Node, parseTree } from 'jsonc-parser';
import { decodeFile, encodeFile, NEW_FILE } from '../editing/encoding.ts';
import { UserError } from '../host/errors.ts';
import { withLock } from '../host/lock.ts';
import { personalFolder } from '../host/paths.ts';
import { replaceFile } from '../host/replace-file.ts';
import { readMcpFile } from './mcp-config.ts';
import type { McpFile } from './mcp-files.ts';

type Stored = Awaited<ReturnType<typeof readMcpFile>>;

function rewrite({ path, isProject }: McpFile, change: (text: string, stored: Stored) => string): Promise<void> {
  mkdirSync(personalFolder(), { recursive: true, mode: 0o700 });
  return withLock(personalFolder(), async () => {
    const stored = await readMcpFile(path);
    const file = existsSync(path) ? await decodeFile(readFileSync(path)) : NEW_FILE;
    if (!file) throw new UserError('settings', `${path} is in an encoding that cannot be kept. Edit it by hand.`);
    // The personal file may hold tokens.
    replaceFile(path, encodeFile(file, change(file.text, stored)), isProject ? undefined : 0o600);
  });
}

export function addServer(file: McpFile, name: string, entry: unknown): Promise<void> {
  return rewrite(file, (written, { key, servers }) => {
    if (Object.hasOwn(servers, name)) {
      throw new UserError('exists', `${file.path} already has a server "${name}". Remove it first.`);
    }
    const text = parseTree(written) ? written : `${written}${/[^\n]$/.test(written) ? '\n' : ''}{}\n`;
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
    const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
    // At the end, it would come between the last entry and that entry's comment.
    const options = { getInsertionIndex: () => 0 };
    const root = parseTree(text) as Node;
    const first = (findNodeAtLocation(root, [key]) ?? root).children?.[0];
    const lead = first && /\r?\n[ \t]*$/.exec(text.slice(0, first.offset))?.[0];
    if (!lead || !findNodeAtLocation(root, [key])) {
      return applyEdits(text, modify(text, [key, name], entry, { ...options, formattingOptions }));
    }
    // `modify` would also reformat the entry next to the new one.
    const at = (first.parent as Node).offset + 1;
    const property = `${JSON.stringify(name)}: ${JSON.stringify(entry, null, indent)},`.replaceAll('\n', lead);
    return text.slice(0, at) + lead + property + text.slice(at);
  });
}

function commaAfter(text: string, node: Node | undefined): number | undefined {
  if (!node) return undefined;
  const scanner = createScanner(text, true);
  scanner.setPosition(node.offset + node.length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** Cuts out the entry and one comma. `modify` would take the neighbours' comments with it. */
export function removeServer(file: McpFile, name: string): Promise<void> {
  return rewrite(file, (text, { key }) => {
    const property = findNodeAtLocation(parseTree(text) as Node, [key, name])?.parent;
    const siblings = property?.parent?.children;
    if (!property || !siblings) return text;
    const comma = commaAfter(text, property) ?? commaAfter(text, siblings[siblings.indexOf(property) - 1]);
    const end = property.offset + property.length;
    const endsLine = /^,?[ \t]*\r?\n/.test(text.slice(end));
    const offset = endsLine ? text.slice(0, property.offset).replace(/\r?\n[ \t]*$/, '').length : property.offset;
    const cuts = [{ offset, length: end - offset }, ...(comma === undefined ? [] : [{ offset: comma, length: 1 }])];
    return applyEdits(
      text,
      cuts.map((cut) => ({ ...cut, content: '' })),
    );
  });
}
