import { posix } from 'node:path';
import { GLOB, withoutGlobMarks } from '../marks.ts';
import { type Behaviour, byName, type Call, type Touch, touching } from './behaviour.ts';
import { type Options, readOptions } from './options.ts';

type Writer = { valued?: string; touches(options: Options, call: Call): Touch[] };

/** `cp a b` writes either `b` or `b/a`. */
function transfer(sourceAccess: Touch['access']): Writer {
  return {
    valued: '-t -S -m --target-directory --suffix --mode',
    touches(options) {
      const sources = [...options.operands];
      const target = options.values('-t --target-directory')[0] ?? sources.pop() ?? '.';
      const inside = sources.map((source) => `${target}/${posix.basename(source)}`);
      return [...touching(sourceAccess, sources), ...touching('write', [target, ...inside])];
    },
  };
}

const writesAll = (valued?: string): Writer => ({ valued, touches: ({ operands }) => touching('write', operands) });

const WRITERS = byName<Writer>({
  rm: { touches: ({ has, operands }) => touching(has('-r -R --recursive') ? 'delete-tree' : 'delete', operands) },
  'unlink shred': { valued: '-n -s', touches: ({ operands }) => touching('delete', operands) },
  'rimraf trash trash-put del-cli rd del remove-item': {
    touches: ({ operands }) =>
      touching(
        'delete-tree',
        operands.filter((word) => !/^\/[a-z]$/i.test(word)),
      ),
  },
  'mkdir rmdir mkfifo': writesAll('-m --mode'),
  touch: writesAll('-d -r -t --date --reference'),
  truncate: writesAll('-s -r --size --reference'),
  'tee chmod chown chgrp': writesAll(),
  'cp install': transfer('search'),
  mv: transfer('move'),
  ln: transfer('mention'),
  dd: {
    touches: ({ operands }) =>
      operands.flatMap((word) =>
        /^[io]f=/.test(word) ? touching(word[0] === 'i' ? 'read' : 'write', [word.slice(3)]) : [],
      ),
  },
  rsync: {
    valued: '-e --exclude --include --filter',
    touches(options, call) {
      const deletes = call.args.some((arg) => arg.startsWith('--del'));
      const emptied = deletes ? [`${options.operands.at(-1)}/${GLOB}*`] : [];
      return [
        ...transfer('search').touches({ ...options, values: () => [] }, call),
        ...touching('delete-tree', emptied),
      ];
    },
  },
});

/** Programs whose job is to change the files that they are given. */
export function writerBehaviour(call: Call): Behaviour | undefined {
  const writer = WRITERS.get(call.program);
  if (!writer) return undefined;
  // `npm test | tee` and `… | tee /dev/null` change nothing, so the touches carry the risk.
  const touches = writer.touches(readOptions(call.args, writer.valued), call);
  return {
    risk: 'read',
    reason: `changes files through ${withoutGlobMarks(call.program)}`,
    unproven: true,
    depth: 1,
    touches,
  };
}
