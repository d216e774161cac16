// Preloaded into the built program, so that a limit of minutes or hours is reached in a moment.
const net = require('node:net');
const timers = require('node:timers/promises');

const speed = Number(process.env.CLOCK_SPEED);

function hasten(owner, name, position) {
  const real = owner[name];
  owner[name] = function (...args) {
    if (typeof args[position] === 'number') args[position] = Math.ceil(args[position] / speed);
    return real.apply(this, args);
  };
}

function runFast(clock) {
  const real = clock.now.bind(clock);
  const start = real();
  clock.now = () => Math.floor(start + (real() - start) * speed);
}

hasten(globalThis, 'setTimeout', 1);
hasten(globalThis, 'setInterval', 1);
hasten(timers, 'setTimeout', 0);
hasten(AbortSignal, 'timeout', 0);
hasten(net.Socket.prototype, 'setTimeout', 0);
runFast(Date);
runFast(performance);
