// Preloaded in place of the system's resolver, so that no test asks a name server. Look-ups are logged.
const dns = require('node:dns');
const { appendFileSync } = require('node:fs');
const { isIP } = require('node:net');

// It only has to count as public: these hosts are served by the test's loopback proxy, and nothing connects to it.
const PUBLIC = '100.0.0.1';

dns.promises.lookup = async (name) => {
  appendFileSync(`${process.env.HOME}/lookups`, `${name}\n`);
  return [{ address: isIP(name) ? name : name.startsWith('inside.') ? '127.0.0.1' : PUBLIC, family: 4 }];
};
dns.lookup = (name, _options, done) => done(new Error(`${name} was looked up a second time`));
