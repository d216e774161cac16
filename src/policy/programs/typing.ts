import { isUnknown } from '../marks.ts';
import { byName } from './behaviour.ts';

/** The commands with which a terminal multiplexer puts input into a pane. tmux takes any unambiguous start of one. */
const TYPING = byName({
  tmux: /^(send(-[a-z]*)?|pa(s[a-z-]*)?|pi(p[a-z-]*)?)$/,
  screen: /^(stuff|paste)$/,
  zellij: /^(write|write-chars|send-keys|paste)$/,
  'wezterm kitty kitten': /^send-(text|key)$/,
});

/** Whether it could type into a terminal, where an approval may be waiting. An argument can hold further commands. */
export function typesIntoTerminal(program: string, args: string[]): boolean {
  const typing = TYPING.get(program);
  if (!typing) return false;
  const isHidden = (arg: string, index: number): boolean =>
    isUnknown(arg) && !/^-[tsncLS]$/.test(args[index - 1] ?? '');
  return args.some((arg, index) => isHidden(arg, index) || arg.split(/[\s;'"{}]+/).some((word) => typing.test(word)));
}
