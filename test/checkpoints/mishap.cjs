// Preloaded into the built program. At its Nth change to a file, it is killed or finds the disk full from then on.
// A write gets half-way first. MISHAP is `kill N` or `full N`; with `kill PATH`, it is the first write to that file.
const fs = require('node:fs');

const [kind, when] = process.env.MISHAP.split(/ (.*)/);
const { readlinkSync, writeSync, writeFileSync } = fs;
const NEED_ROOM = ['writeFileSync', 'writeSync', 'copyFileSync', 'mkdirSync', 'mkdtempSync', 'symlinkSync'];
const OTHERS = ['renameSync', 'unlinkSync', 'rmSync', 'rmdirSync', 'chmodSync', 'fchmodSync', 'ftruncateSync'];
let count = 0;
let isInside = false;

function writeHalf(name, [target, data, offset, length, position]) {
  if (name === 'writeFileSync') writeFileSync(target, data.slice(0, data.length >> 1));
  if (name === 'writeSync' && position !== undefined) writeSync(target, data, offset, length >> 1, position);
}

function isDue(name, [target]) {
  if (Number(when)) return ++count >= Number(when);
  return name === 'writeSync' && readlinkSync(`/proc/self/fd/${target}`) === when;
}

for (const name of [...NEED_ROOM, ...OTHERS]) {
  const real = fs[name];
  fs[name] = (...args) => {
    // The compiled code that is cached on a first run would shift the count.
    if (isInside || args[0] === 1 || args[0] === 2 || /[\\/]cache\b/.test(args[0])) return real(...args);
    isInside = true;
    try {
      const takesNoRoom = OTHERS.includes(name) || (name === 'mkdirSync' && fs.existsSync(args[0]));
      if (!isDue(name, args) || (kind === 'full' && takesNoRoom)) return real(...args);
      writeHalf(name, args);
      if (kind === 'kill') process.kill(process.pid, 'SIGKILL');
      throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC', syscall: 'write' });
    } finally {
      isInside = false;
    }
  };
}
