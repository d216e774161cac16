// Preloaded into the program: another time of day, or another operating system.
const { PRETEND_NOW, PRETEND_PLATFORM } = process.env;

if (PRETEND_PLATFORM) Object.defineProperty(process, 'platform', { value: PRETEND_PLATFORM });

if (PRETEND_NOW) {
  const RealDate = Date;
  const shift = RealDate.parse(PRETEND_NOW) - RealDate.now();
  const now = () => RealDate.now() + shift;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args) => new target(...(args.length > 0 ? args : [now()])),
    get: (target, name) => (name === 'now' ? now : target[name]),
  });
}
