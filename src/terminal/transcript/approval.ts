import type { ApprovalAnswer, ApprovalRequest } from '../../journal/events.ts';
import { renderDiff } from '../diff.ts';
import { inert, inertLine, revealed } from '../inert.ts';
import { style } from '../style.ts';
import { INDENT, indented, type Look, marked } from './look.ts';

/** All that would happen, with nothing cut, folded or invisible. The reason comes last, next to the question. */
export function approvalLines(request: ApprovalRequest, look: Look): string[] {
  const { tool, subject, diff, description, reason, critical } = request;
  const title = `${inertLine(tool)} needs your approval`;
  const why = `${critical ? 'Critical' : 'Why'}: ${inertLine(reason)}`;
  const lineCount = subject.trimEnd().split('\n').length;
  // Blank lines could push the start of a command off the screen unnoticed.
  const extent = lineCount > 5 ? ` The command above has ${lineCount} lines.` : '';
  return [
    ...marked(look.marks.attention, style.bold(title), look),
    ...indented(revealed(subject.replace(/\n$/, ''))).map((line) => line && style.cyan(line)),
    ...(diff ? indented(renderDiff(revealed(inert(diff)))) : []),
    ...(description ? ['', ...marked(INDENT, revealed(description).replace(/.+/, style.bold), look), ''] : []),
    ...marked(INDENT, (critical ? style.red : style.dim)(why.replace(/\.?$/, '.') + extent), look),
  ];
}

export function answerLines({ answer, feedback }: ApprovalAnswer, scope: string | undefined, look: Look): string[] {
  const words = {
    yes: style.green('Allowed'),
    always: style.green('Allowed') + style.dim(scope ? `, and from now on ${inertLine(scope)}` : ' from now on'),
    no: style.red('Declined') + (feedback ? `: ${inert(feedback)}` : ''),
  };
  return marked(INDENT, words[answer], look);
}
