import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The sections of questions.txt. */
export function readSections() {
  const text = readFileSync(new URL('questions.txt', import.meta.url), 'utf8');
  return text
    .split(/^\[/m)
    .slice(1)
    .map((section) => {
      const [heading, ...lines] = section.trim().split('\n');
      const [spec, folder] = heading.slice(0, -1).split(' ');
      const questions = lines.map((line, at) => {
        const [question, files] = line.split(' | ');
        return { question, files: files.split(' '), isHeldOut: at % 3 === 2 };
      });
      return { spec, folder, questions };
    });
}

/** Unpacks a published package under `scratch`. None of its code is run. */
export function fetchPackage(spec, scratch) {
  const folder = join(scratch, spec.replace('/', '+'));
  mkdirSync(folder);
  const options = { cwd: folder, encoding: 'utf8', shell: process.platform === 'win32' };
  const archive = execFileSync('npm', ['pack', '--silent', '--prefer-offline', spec], options).trim();
  execFileSync('tar', ['xzf', archive], options);
  return join(folder, 'package');
}
