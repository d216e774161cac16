import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findWorkspace } from '../../src/host/paths.ts';
import { emptyConversation } from '../../src/journal/conversation.ts';
import { fold } from '../../src/journal/fold.ts';
import { readEvents, readJournal } from '../../src/journal/read.ts';
import { journalPath } from '../../src/journal/store.ts';
import { createJournal, openJournal } from '../../src/journal/writer.ts';
import { scratchFolder } from '../support/project.mjs';

const usage = { input: 10, cached: 0, output: 1, costUsd: null };

function journalOf(events) {
  const workspace = findWorkspace(scratchFolder());
  const journal = createJournal(workspace);
  for (const event of events) journal.record(event);
  journal.close();
  const { conversation } = journal;
  return { workspace, conversation, id: conversation.id, path: journalPath(workspace, conversation.id) };
}

const textsIn = (path) => {
  const texts = [];
  readEvents(path, 0, (event) => event.type === 'user.message' && texts.push(event.text));
  return texts;
};

test('cut at every byte, it keeps each whole record and takes new ones', () => {
  const texts = ['première 🙂', 'line\nbreak "quoted"'];
  const { workspace, id, path } = journalOf(texts.map((text) => ({ type: 'user.message', text })));
  const bytes = readFileSync(path);
  const ends = [...bytes.keys()].filter((index) => bytes[index] === 10).slice(1);
  for (let length = 0; length <= bytes.length; length++) {
    writeFileSync(path, bytes.subarray(0, length));
    const journal = openJournal(workspace, id);
    journal.record({ type: 'user.message', text: 'after' });
    journal.close();
    expect(textsIn(path)).toEqual([...texts.filter((_, index) => ends[index] <= length), 'after']);
  }
});

test('any text, of any size, reads back as the writer folded it', () => {
  const text = fc
    .tuple(fc.string({ unit: 'binary' }), fc.constantFrom(1, 1, 40_000))
    .map(([unit, times]) => unit.repeat(times));
  fc.assert(
    fc.property(fc.array(text, { minLength: 1, maxLength: 4 }), (texts) => {
      const { conversation, id, path } = journalOf(
        texts.map((text) => ({ type: 'user.message', text: `${text}\ud83d` })),
      );
      expect(readJournal(path, id).conversation).toEqual(conversation);
      expect(conversation.messages.every((message) => message.text.isWellFormed())).toBe(true);
    }),
    { seed: 1, numRuns: 25 },
  );
});

test('whatever is lost or comes between, each call is directly followed by its one result', () => {
  const kinds = ['reply', 'reply', 'result', 'result', 'result', 'note', 'turn', 'rewind', 'restore', 'hide'];
  const steps = fc.array(fc.tuple(fc.constantFrom(...kinds), fc.nat(3)), { maxLength: 40 });
  fc.assert(
    fc.property(steps, (list) => {
      const conversation = emptyConversation('id');
      let serial = 0;
      let turn = 0;
      const reply = (count) => {
        const calls = Array.from({ length: count }, () => ({ id: `c${serial++}`, name: 'read', arguments: '{}' }));
        return { type: 'assistant.message', text: '', calls, stop: 'end', usage };
      };
      const events = {
        reply,
        result: (n) => ({
          type: 'tool.finished',
          callId: n ? conversation.pending[0]?.call.id : 'stray',
          text: 'x'.repeat(200),
        }),
        note: () => ({ type: 'note', text: 'n' }),
        turn: () => ({ type: 'turn.started', turn: ++turn, front: 'run' }),
        rewind: (n) => ({ type: 'history.rewound', turn: turn - n }),
        restore: () => ({ type: 'history.restored' }),
        hide: (n) => ({ type: 'output.hidden', before: n * 3 }),
      };
      for (const [kind, n] of [...list, ['reply', 0]]) fold(conversation, { ts: '', ...events[kind](n) });

      const expected = conversation.messages.flatMap((message) =>
        message.role === 'tool' ? [] : [message.role, ...(message.calls ?? []).map(({ id }) => id)],
      );
      expect(conversation.messages.map((message) => message.callId ?? message.role)).toEqual(expected);
    }),
    { seed: 2, numRuns: 500 },
  );
});

test('a damaged line costs only itself, and a BOM or CRLF nothing', () => {
  const { path } = journalOf(['a', 'b', 'c'].map((text) => ({ type: 'user.message', text })));
  writeFileSync(path, `\ufeff${readFileSync(path, 'utf8').replace('"b"}', '"b').replaceAll('\n', '\r\n\r\n')}`);
  expect(textsIn(path)).toEqual(['a', 'c']);
});

test('a newer format is refused and left alone', () => {
  const { workspace, id, path } = journalOf([{ type: 'user.message', text: 'a' }]);
  const newer = `${readFileSync(path, 'utf8').replace('"format":1', '"format":2')}{"cut`;
  writeFileSync(path, newer);
  expect(() => openJournal(workspace, id)).toThrow('newer devstation');
  expect(readFileSync(path, 'utf8')).toBe(newer);
});
