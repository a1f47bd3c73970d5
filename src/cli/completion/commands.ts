import { Argument, Command } from 'commander';

/** Each asks `moorage __complete`, whose last line says what else to do: 0 offers files, and 6 adds no space. */
const SCRIPTS = {
  bash: `_moorage() {
  local word words=() lines=()
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD}"; do [[ $word == = ]] || words+=("$word"); done
  [[ \${COMP_WORDS[COMP_CWORD]} == = ]] && words+=('')
  while IFS= read -r word; do lines+=("$word"); done < <(moorage __complete "\${words[@]}" 2>/dev/null)
  COMPREPLY=()
  for word in "\${lines[@]}"; do
    case $word in
      :0) compopt -o default 2>/dev/null ;;
      :6) compopt -o nospace 2>/dev/null ;;
      :*) ;;
      *) COMPREPLY+=("$word") ;;
    esac
  done
}
complete -F _moorage moorage
`,
  zsh: `#compdef moorage
_moorage() {
  local -a lines=("\${(@f)$(moorage __complete "\${(@)words[2,CURRENT]}" 2>/dev/null)}")
  case $lines[-1] in
    :0) compset -P '--*='; _files ;;
    :6) compadd -S '' -- "\${(@)lines[1,-2]}" ;;
    *) compadd -- "\${(@)lines[1,-2]}" ;;
  esac
}
if [[ $funcstack[1] == _moorage ]]; then _moorage; else compdef _moorage moorage; fi
`,
  fish: `function __moorage
  set -l current (commandline -ct)
  set -l lines (moorage __complete (commandline -opc)[2..-1] "$current" 2>/dev/null)
  if test "$lines[-1]" = :0
    __fish_complete_path "$current"
  else
    string match -v ':*' -- $lines
  end
end
complete -c moorage -f -a '(__moorage)'
`,
};

export function completionCommand(): Command {
  return new Command('completion')
    .description('Print a script that completes commands, flags, kinds and names in a shell.')
    .addArgument(new Argument('<shell>', 'the shell').choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => void process.stdout.write(SCRIPTS[shell]));
}

/** The words to complete, if that is what this process was started for. kubectl starts a plugin's by its name. */
export function wordsToComplete([, program = '', ...args]: readonly string[]): string[] | undefined {
  if (program.endsWith('kubectl_complete-moorage')) return args;
  return args[0] === '__complete' ? args.slice(1) : undefined;
}
