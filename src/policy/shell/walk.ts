import { type AndOr, type For, forEachChild, type Pipeline, parse, type Select, type SyntaxNode } from 'unbash';
import { checkBrackets } from '../limits.ts';
import { UNKNOWN } from '../marks.ts';
import { type Analysis, merge, noteUnproven, type Outcome, spend, staying } from './analysis.ts';
import { judgeRedirects } from './redirects.ts';
import { assign, deeperThan, inEveryCase, type Scope, subshell } from './scope.ts';
import { runCommand } from './simple.ts';
import { expandWord } from './words.ts';

export class Unparsable extends Error {}

/** Bash evaluates array subscripts in these, which can run a command hidden in a value. */
const EVALUATES = new Set(['ArithmeticExpansion', 'ArithmeticCommand', 'ArithmeticFor', 'TestCommand', 'Coproc']);

const anywhere = ({ ok, failed }: Outcome): string[] => merge(ok, failed);

function walkChain({ commands, operators }: AndOr, folders: string[], scope: Scope, analysis: Analysis): Outcome {
  let outcome: Outcome = { ok: folders, failed: [] };
  for (const [index, command] of commands.entries()) {
    const { ok, failed } = outcome;
    if (operators[index - 1] !== '||') {
      const next = walk(command, ok, scope, analysis);
      outcome = { ok: next.ok, failed: merge(next.failed, failed) };
      continue;
    }
    const next = walk(command, failed, scope, analysis);
    const leaves = command.type === 'Command' && command.name?.value === 'exit';
    outcome = leaves ? staying(ok) : { ok: merge(ok, next.ok), failed: next.failed };
  }
  return outcome;
}

function walkPipeline({ commands }: Pipeline, folders: string[], scope: Scope, analysis: Analysis): Outcome {
  // `! cd x` and `time cd x` run in this shell.
  if (commands.length === 1) return staying(anywhere(walk(commands[0] as SyntaxNode, folders, scope, analysis)));
  let { input } = scope;
  for (const command of commands) input = walk(command, folders, { ...subshell(scope), input }, analysis).prints;
  return staying(folders, input);
}

/** For nodes whose children may or may not run. */
function walkChildren(node: SyntaxNode, folders: string[], scope: Scope, analysis: Analysis): string[] {
  let possible = folders;
  forEachChild(node, (child) => {
    const after = walk(child, possible, scope, analysis);
    if (after.ok !== possible || after.failed !== possible) possible = merge(after.ok, after.failed, possible);
  });
  return possible;
}

/** A second round sees the folders and values that the first one left. */
function walkLoop(node: SyntaxNode, folders: string[], scope: Scope, analysis: Analysis): Outcome {
  const knowledge = (): number => [...scope.variables.values()].flat().length;
  const known = knowledge();
  const after = walkChildren(node, folders, scope, analysis);
  const isSettled = after.length === folders.length && knowledge() === known;
  return staying(isSettled ? after : walkChildren(node, after, scope, analysis));
}

function assignLoopVariable(node: For | Select, folders: string[], scope: Scope, analysis: Analysis): void {
  noteUnproven(analysis, 'runs a loop');
  for (const word of node.wordlist ?? []) walk(word, folders, scope, analysis);
  const lists = inEveryCase(scope, folders[0] ?? analysis.start, analysis.outputs, (values) =>
    node.wordlist ? node.wordlist.flatMap((word) => expandWord(word, values)) : [UNKNOWN],
  );
  assign(scope, node.name.value, lists.flat());
}

/** Visits everything that could run, in order, and collects the findings in `analysis`. */
export function walk(source: string | SyntaxNode, folders: string[], scope: Scope, analysis: Analysis): Outcome {
  if (typeof source === 'string') checkBrackets(source);
  const node = typeof source === 'string' ? parse(source) : source;
  spend(analysis, typeof source === 'string' ? source.length / 200 : 0.1);
  if (EVALUATES.has(node.type)) noteUnproven(analysis, 'evaluates an expression');
  switch (node.type) {
    case 'Script':
    case 'CompoundList': {
      if (node.type === 'Script' && node.errors?.[0]) throw new Unparsable(node.errors[0].message);
      let outcome = staying(folders);
      for (const statement of node.commands) outcome = walk(statement, anywhere(outcome), scope, analysis);
      return node.commands.length === 1 ? outcome : { ...outcome, prints: undefined };
    }
    case 'Statement': {
      const outcome = walk(node.command, folders, scope, analysis);
      return node.background ? staying(folders) : outcome;
    }
    case 'AndOr':
      return walkChain(node, folders, scope, analysis);
    case 'Pipeline':
      return walkPipeline(node, folders, scope, analysis);
    case 'Command':
      walkChildren(node, folders, scope, analysis);
      return runCommand(node, folders, scope, analysis, walk);
    case 'Redirected': {
      for (const redirect of node.redirects) walk(redirect, folders, scope, analysis);
      const input = judgeRedirects(node.redirects, folders, scope, analysis);
      return walk(node.command, folders, { ...scope, input }, analysis);
    }
    case 'Subshell':
      walk(node.body, folders, subshell(scope), analysis);
      return staying(folders);
    case 'CommandExpansion':
    case 'ProcessSubstitution':
    case 'ArithmeticCommandExpansion': {
      if (!node.script) throw new Unparsable('a substitution is nested too deeply');
      const { prints } = walk(node.script, folders, deeperThan(subshell(scope)), analysis);
      if (node.type === 'CommandExpansion') analysis.outputs.set(node, prints?.trimEnd() ?? UNKNOWN);
      return staying(folders);
    }
    case 'Function':
      noteUnproven(analysis, 'defines a function');
      walk(node.body, folders, subshell(scope), analysis);
      scope.functions.set(node.name.value, node.body);
      return staying(folders);
    case 'For':
    case 'Select':
      assignLoopVariable(node, folders, scope, analysis);
      return walkLoop(node, folders, scope, analysis);
    case 'While':
    case 'ArithmeticFor':
      noteUnproven(analysis, 'runs a loop');
      return walkLoop(node, folders, scope, analysis);
    default:
      if (node.type === 'ParameterExpansion' && (node.operation || node.index || node.prefix)) {
        noteUnproven(analysis, 'evaluates an expression');
      }
      return staying(walkChildren(node, folders, scope, analysis));
  }
}
