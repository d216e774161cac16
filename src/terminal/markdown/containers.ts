import { style } from '../style.ts';

/** A quote or a list item that lines are inside. `mark` goes before its first row and `margin` before the others. */
export type Container = { mark: string; margin: string } & ({ kind: 'quote' } | { kind: 'item'; indent: number });

/** Marks nested deeper than this are shown as text. */
const DEEPEST = 12;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^( {0,3})([-*+]|\d{1,9}[.)])(?:[ \t]{1,4}|$)/;
const TASK = /^\[([ xX])] /;
export const RULE = /^ {0,3}([-*_=])(?: *\1){2,} *$/;

/** Takes the margins of the open containers off a line. `kept` are those that the line is still inside. */
export function leaveContainers(open: Container[], line: string): { kept: Container[]; rest: string } {
  let kept = open;
  let rest = line;
  for (const [depth, container] of open.entries()) {
    if (container.kind === 'quote') {
      if (!QUOTE.test(rest)) return { kept: kept.slice(0, depth), rest };
      rest = rest.replace(QUOTE, '');
    } else if (rest.startsWith('\t')) rest = rest.slice(1);
    else {
      const spaces = rest.search(/[^ ]|$/);
      if (spaces < 2 && spaces < rest.length) return { kept: kept.slice(0, depth), rest };
      // Models often indent by two under `1.`, where CommonMark asks for three.
      if (spaces < container.indent && spaces < rest.length) kept = kept.with(depth, { ...container, indent: spaces });
      rest = rest.slice(Math.min(spaces, container.indent));
    }
  }
  return { kept, rest };
}

function item(marker: string, task: string | undefined, indent: number, plain: boolean): Container {
  const isBullet = marker.length === 1;
  const box = task && (task === ' ' ? '□' : style.green('✔'));
  const signs = plain ? [marker] : [isBullet ? !box && style.dim('•') : style.dim(marker), box].filter(Boolean);
  const width = marker.length + 1 + (box && !isBullet ? 2 : 0);
  return { kind: 'item', indent, mark: `${signs.join(' ')} `, margin: ' '.repeat(width) };
}

/** Takes the marks of the quotes and list items that a line begins. */
export function enterContainers(line: string, depth: number, plain: boolean): { entered: Container[]; rest: string } {
  const entered: Container[] = [];
  let rest = line;
  while (depth + entered.length < DEEPEST && !RULE.test(rest)) {
    const [prefix, , marker = ''] = ITEM.exec(rest) ?? QUOTE.exec(rest) ?? [];
    if (prefix === undefined) break;
    rest = rest.slice(prefix.length);
    if (marker) {
      const task = plain ? undefined : TASK.exec(rest)?.[1];
      if (task) rest = rest.replace(TASK, '');
      entered.push(item(marker, task, prefix.length, plain));
    } else {
      const bar = plain ? '> ' : `${style.dim('│')} `;
      entered.push({ kind: 'quote', mark: bar, margin: bar });
    }
  }
  return { entered, rest };
}
