import type { Command, Flag } from './command.ts';
import { GLOBAL_FLAGS } from './flags.ts';

/** What can stand in a place: these words, a conversation's id, a skill's name, a folder, or (undefined) anything. */
type Values = string[] | 'conversation' | 'skill' | 'folder' | undefined;
type Option = { words: string[]; summary: string; takesValue: boolean; values: Values };
type Entry = { names: string[]; summary: string; options: Option[]; first: Values };
/** `bare` is for the words before a command's name. */
type Grammar = { entries: Entry[]; bare: Option[]; valued: Option[] };

const LIST = {
  conversation: `devstation sessions --json 2>/dev/null | grep -o '"id":"[[:alnum:]_-]*"' | cut -d'"' -f4`,
  skill: `echo add; echo remove; devstation skill --json 2>/dev/null | grep -o '"name":"[[:alnum:]_:-]*","state":"ready"' | cut -d'"' -f4`,
};

const quoted = (text: string): string => `'${text.replaceAll("'", `'"'"'`)}'`;

function optionOf({ name, short, value, summary }: Flag): Option {
  const named = { id: 'conversation', dir: 'folder' } as Record<string, Values>;
  return {
    words: short ? [`--${name}`, `-${short}`] : [`--${name}`],
    summary,
    takesValue: value !== undefined,
    values: value?.includes('|') ? value.split('|') : named[value ?? ''],
  };
}

function grammarOf(all: Command[]): Grammar {
  const commands = all.filter(({ only }) => only !== 'session');
  const words = {
    command: all.map(({ name }) => name),
    conversation: 'conversation',
    skill: 'skill',
    model: undefined,
  } as const;
  const entries = commands.map(({ name, aliases = [], summary, flags = [], completes }) => ({
    names: [name, ...aliases],
    summary,
    options: [...flags, ...GLOBAL_FLAGS].map(optionOf),
    first: typeof completes === 'string' ? words[completes] : completes,
  }));
  const valued = entries.flatMap(({ options }) => options).filter(({ takesValue }) => takesValue);
  return {
    entries,
    bare: entries.find(({ names }) => names.includes('session'))?.options ?? [],
    valued: [...new Map(valued.map((option) => [option.words[0], option])).values()],
  };
}

/** What bash and zsh do differently. */
type Dialect = {
  setUp: string;
  offer(values: Values): string;
  describe(items: { words: string[]; summary: string }[]): string;
};

function caseFunction({ entries, bare, valued }: Grammar, { setUp, offer, describe }: Dialect): string {
  const arm = (words: string[], action: string): string => `${words.join('|')}) ${action} ;;`;
  const afterFlag = valued.map(({ words, values }) => arm(words, `${offer(values)}; return`));
  const flags = entries.map(({ names, options }) => arm(names, describe(options)));
  const firsts = entries.flatMap(({ names, first }) => (first ? arm(names, offer(first)) : []));
  return `_devstation() {
  ${setUp}
  local word name= previous= arguments=0
  for word in "\${before[@]}"; do
    [[ $word == = ]] && continue
    case $previous in
      ${valued.flatMap(({ words }) => words).join('|')}) ;;
      *) if [[ $word == -* ]]; then :; elif [[ -z $name ]]; then name=$word; else arguments=1; fi ;;
    esac
    previous=$word
  done
  case $previous in
    ${afterFlag.join('\n    ')}
  esac
  if [[ $current == -* ]]; then
    case $name in
      ${flags.join('\n      ')}
      *) ${describe(bare)} ;;
    esac
  elif [[ -z $name ]]; then
    ${describe(entries.map(({ names, summary }) => ({ words: names, summary })))}
  elif [[ $arguments == 0 ]]; then
    case $name in
      ${firsts.join('\n      ')}
    esac
  fi
}`;
}

function bash(grammar: Grammar): string {
  function offer(values: Values): string {
    if (!values) return ':';
    if (values === 'folder') return 'compopt -o dirnames 2>/dev/null';
    const words = typeof values === 'string' ? `"$(${LIST[values]})"` : quoted(values.join(' '));
    return `COMPREPLY=($(compgen -W ${words} -- "$current"))`;
  }
  const setUp = 'local current=${COMP_WORDS[COMP_CWORD]#=} before=("${COMP_WORDS[@]:1:COMP_CWORD-1}")';
  const describe: Dialect['describe'] = (items) => offer(items.flatMap(({ words }) => words));
  return `# In ~/.bashrc: eval "$(devstation completion bash)"
${caseFunction(grammar, { setUp, offer, describe })}
complete -F _devstation devstation`;
}

function zsh(grammar: Grammar): string {
  function offer(values: Values): string {
    if (!values) return ':';
    if (values === 'folder') return '_files -/';
    return `compadd -- ${typeof values === 'string' ? `$(${LIST[values]})` : values.join(' ')}`;
  }
  const setUp = 'local current=${words[CURRENT]}; local -a items before=("${(@)words[2,CURRENT-1]}")';
  const describe: Dialect['describe'] = (items) => {
    const pairs = items.flatMap(({ words, summary }) => words.map((word) => quoted(`${word}:${summary}`)));
    return `items=(${pairs.join(' ')}); _describe devstation items`;
  };
  return `#compdef devstation
# In ~/.zshrc, after compinit: eval "$(devstation completion zsh)"
${caseFunction(grammar, { setUp, offer, describe })}
if [[ $funcstack[1] == _devstation ]]; then _devstation "$@"; else compdef _devstation devstation; fi`;
}

function fish({ entries, bare, valued }: Grammar): string {
  function offer(values: Values): string {
    if (!values) return '';
    if (values === 'folder') return " -a '(__fish_complete_directories)'";
    return ` -a ${quoted(typeof values === 'string' ? `(__devstation_${values}s)` : values.join(' '))}`;
  }
  const when = (test: string): string => `complete -c devstation -n ${quoted(test)}`;
  function flag(test: string, { words: [long = '', short], summary, takesValue, values }: Option): string {
    const names = `-l ${long.slice(2)}${short ? ` -s ${short.slice(1)}` : ''}`;
    return `${when(test)} ${names}${takesValue ? ' -x' : ''}${offer(values)} -d ${quoted(summary)}`;
  }
  const rules = entries.flatMap(({ names, summary, options, first }) => [
    `${when('__devstation_at 0')}${offer(names)} -d ${quoted(summary)}`,
    ...(first ? [when(`__devstation_at 1; and __devstation_in ${names.join(' ')}`) + offer(first)] : []),
    ...options.map((option) => flag(`__devstation_in ${names.join(' ')}`, option)),
  ]);
  return `# In ~/.config/fish/config.fish: devstation completion fish | source
function __devstation_words
  set -l previous ''
  for word in (commandline -opc)[2..-1]
    string match -q -- '-*' $word; or contains -- $previous ${valued.flatMap(({ words }) => words).join(' ')}; or echo $word
    set previous $word
  end
end
function __devstation_at; test (count (__devstation_words)) -eq $argv[1]; end
function __devstation_in; set -l words (__devstation_words); contains -- "$words[1]" $argv; end
function __devstation_conversations; ${LIST.conversation}; end
function __devstation_skills; ${LIST.skill}; end
complete -c devstation -f
${[...bare.map((option) => flag('__devstation_at 0', option)), ...rules].join('\n')}`;
}

const WRITERS = new Map(Object.entries({ bash, zsh, fish }));

/** Undefined for a shell that has no script. */
export const completionScript = (shell: string, commands: Command[]): string | undefined =>
  WRITERS.get(shell)?.(grammarOf(commands));
