// Cuts the operations that `repo` uses out of GitHub's API description, which is too large to install for every test run.
//   npm pack @octokit/openapi && tar xzf octokit-openapi-*.tgz && node scripts/github-api.mjs package
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const USED = ['repos/get', 'repos/create-fork', 'repos/list-branches', 'pulls/list', 'pulls/create'];
const PROSE = ['description', 'title', 'example', 'examples'];

const [folder] = process.argv.slice(2);
const read = (name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
const whole = read('generated/api.github.com.json');
const components = {};

/** Leaves out prose, and gathers what `$ref` points at. In `properties`, every key is a field's name. */
function trim(value, areFields = false) {
  if (Array.isArray(value)) return value.map((each) => trim(each));
  if (value === null || typeof value !== 'object') return value;
  if (value.$ref) {
    const [, , kind, name] = value.$ref.split('/');
    components[kind] ??= {};
    if (!(name in components[kind])) {
      components[kind][name] = null;
      components[kind][name] = trim(whole.components[kind][name]);
    }
  }
  const kept = Object.entries(value).filter(([key]) => areFields || !(PROSE.includes(key) || key.startsWith('x-')));
  return Object.fromEntries(kept.map(([key, each]) => [key, trim(each, !areFields && key === 'properties')]));
}

const operations = Object.entries(whole.paths).flatMap(([path, methods]) =>
  Object.entries(methods)
    .filter(([, { operationId }]) => USED.includes(operationId))
    .map(([method, { operationId, parameters, requestBody, responses }]) =>
      trim({ operationId, method, path, parameters, requestBody, responses }),
    ),
);
const source = `@octokit/openapi ${read('package.json').version}, generated/api.github.com.json (MIT, see LICENSE)`;
const target = (name) => new URL(`../fixtures/github/${name}`, import.meta.url);
writeFileSync(target('openapi.json'), `${JSON.stringify({ source, operations, components })}\n`);
copyFileSync(join(folder, 'LICENSE'), target('LICENSE'));
