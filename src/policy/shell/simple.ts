import type { Assignment, Command, SyntaxNode } from 'unbash';
import { UNKNOWN } from '../marks.ts';
import type { Behaviour, Inner } from '../programs/behaviour.ts';
import { type Analysis, inEveryFolder, merge, type Outcome, spend, staying } from './analysis.ts';
import { enter, touchFindings } from './paths.ts';
import { judgeRedirects } from './redirects.ts';
import { assign, deeperThan, inEveryCase, type Scope, withArguments } from './scope.ts';
import { CHANGES_FOLDER, destination, judgeStep, type Step } from './step.ts';
import { expandValue, expandWord, usesOutput, type Values } from './words.ts';

/** How a step hands a script or a function's body back to the walk over the syntax tree. */
type Walk = (source: string | SyntaxNode, folders: string[], scope: Scope, analysis: Analysis) => Outcome;

/** These run their command in the shell itself, so its `cd` lasts. */
const SAME_SHELL = /^(eval|command|builtin)$/;

function assignmentText({ name, value, append, index }: Assignment, values: Values): string {
  return `${name}=${value.type === 'Word' && !append && !index ? expandValue(value, values) : UNKNOWN}`;
}

function rememberVariables({ words, variables, input }: Step, scope: Scope): void {
  const [name, ...args] = words;
  const declared = name === undefined ? variables : /^(export|local|declare|readonly|typeset)$/.test(name) ? args : [];
  for (const [variable = '', value] of declared.map((text) => text.split(/=(.*)/s))) {
    if (value !== undefined) assign(scope, variable, [value]);
  }
  if (name === 'read') for (const variable of args) assign(scope, variable, input?.split('\n') ?? [UNKNOWN]);
  if (name === 'unset') for (const variable of args) assign(scope, variable, ['']);
}

function runInner(inner: Inner, step: Step, scope: Scope, analysis: Analysis, walk: Walk): Outcome {
  const folder = inner.folder === undefined ? step.folder : enter(step.folder, inner.folder, analysis.context);
  if (folder !== step.folder)
    analysis.findings.push(...touchFindings({ access: 'list', word: '.' }, folder, analysis.context));
  const deeper = { ...deeperThan(scope), input: undefined };
  if ('words' in inner) {
    return runStep({ ...step, words: inner.words, variables: inner.variables ?? [], folder }, deeper, analysis, walk);
  }
  const own = inner.args ? withArguments({ ...scope, input: undefined }, inner.args) : deeper;
  rememberVariables({ ...step, words: [] }, own);
  return walk(inner.script, [folder], own, analysis);
}

function runInners(behaviour: Behaviour, step: Step, scope: Scope, analysis: Analysis, walk: Walk): Outcome[] {
  const before = analysis.findings.length;
  const outcomes = (behaviour.runs ?? []).map((inner) => runInner(inner, step, scope, analysis, walk));
  for (const finding of behaviour.answersForInner ? analysis.findings.slice(before) : []) {
    if (!finding.needs?.length) finding.unproven = false;
  }
  return outcomes;
}

function runStep(step: Step, scope: Scope, analysis: Analysis, walk: Walk): Outcome {
  const { words, folder } = step;
  const [name = ''] = words;
  spend(analysis, 1 + words.length + words.join('').length / 200);
  rememberVariables(step, scope);
  const { behaviour, findings } = judgeStep(step, analysis.start, analysis.context);
  for (const finding of findings) analysis.findings.push(finding);

  const body = scope.functions.get(name);
  if (body) {
    const inner = withArguments(scope, words.slice(1));
    // One round of a function that calls itself shows all that it does.
    inner.functions.delete(name);
    return walk(body, [folder], inner, analysis);
  }
  if (CHANGES_FOLDER.test(name)) {
    return { ok: [destination(step, analysis.context)], failed: [folder] };
  }
  const [inner] = runInners(behaviour, step, scope, analysis, walk);
  if (inner && SAME_SHELL.test(name)) return inner;
  return staying([folder], words.join(' ') === 'cat' ? step.input : behaviour.prints);
}

/** A simple command, once for every folder and every set of values that it may run with. */
export function runCommand(node: Command, folders: string[], scope: Scope, analysis: Analysis, walk: Walk): Outcome {
  const input = judgeRedirects(node.redirects, folders, scope, analysis);
  const outcomes: Outcome[] = [];
  const words = [...(node.name ? [node.name] : []), ...node.args];
  const isComputed = words.some((word) => word.type === 'Word' && usesOutput(word.parts));
  inEveryFolder(analysis, folders, (folder) => {
    const steps = inEveryCase(scope, folder, analysis.outputs, (values) => ({
      variables: node.prefix.flatMap((item) => (item.type === 'Assignment' ? [assignmentText(item, values)] : [])),
      words: words.flatMap((word) =>
        word.type === 'Word' ? expandWord(word, values) : [assignmentText(word, values)],
      ),
    }));
    for (const step of steps) outcomes.push(runStep({ ...step, folder, input, isComputed }, scope, analysis, walk));
  });
  return {
    ok: merge(...outcomes.map(({ ok }) => ok)),
    failed: merge(...outcomes.map(({ failed }) => failed)),
    prints: outcomes.every(({ prints }) => prints === outcomes[0]?.prints) ? outcomes[0]?.prints : undefined,
  };
}
