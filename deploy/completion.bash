# Bash completion for trawl, trawl-coordinator and trawl-worker. Every command, flag and choice is
# read from the program's own --help, so there is no list here to fall behind.

# Prints a line for each entry of a command's help: "command NAME", "flag --NAME [TYPE]" or
# "operand TYPE".
_trawl_entries() {
  local line section
  local flag='^ {2,10}(-.,)? *(--[a-z0-9-]+)( ([A-Z][A-Z:_,.]*|[a-z-]+\|[a-z|-]+)( |$))?'
  while IFS= read -r line; do
    if [[ $line == [^\ ]* ]]; then
      section=$line
    elif [[ $section == *OPTIONS: && $line =~ $flag ]]; then
      echo "flag ${BASH_REMATCH[2]} ${BASH_REMATCH[4]}"
      [[ -z ${BASH_REMATCH[1]} ]] || echo "flag ${BASH_REMATCH[1]%,} ${BASH_REMATCH[4]}"
    elif [[ $section == *COMMANDS: && $line =~ ^\ \ ([a-z-]+) ]]; then
      echo "command ${BASH_REMATCH[1]}"
    elif [[ $section == POSITIONALS: && $line =~ ^\ \ ([A-Z]+) ]]; then
      echo "operand ${BASH_REMATCH[1]}"
    fi
  done < <("$@" --help 2>/dev/null)
}

# Adds the values of a type that start with a word. Paths are left to readline, which quotes them.
_trawl_offer() {
  local type=$1 word=$2
  case $type in
    *\|*) mapfile -t COMPREPLY < <(compgen -W "${type//|/ }" -- "$word") ;;
    DIR) compopt -o dirnames 2>/dev/null ;;
    FILE | SPEC) compopt -o default 2>/dev/null ;;
  esac
}

_trawl() {
  local word=${COMP_WORDS[COMP_CWORD]} command=("${1/#\~\//$HOME/}") entries awaited='' earlier
  entries=$'\n'$(_trawl_entries "${command[@]}")$'\n'

  # Bash splits --flag=value at the sign.
  [[ $word != = ]] || word=
  for earlier in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $earlier == = ]]; then
      continue
    elif [[ -n $awaited && $earlier != --* ]]; then
      awaited=
    elif [[ $entries =~ $'\n'"flag $earlier "([^$'\n']*) ]]; then
      awaited=${BASH_REMATCH[1]}
    elif [[ $entries == *$'\n'"command $earlier"$'\n'* ]]; then
      command+=("$earlier")
      entries=$'\n'$(_trawl_entries "${command[@]}")$'\n'
    fi
  done

  COMPREPLY=()
  if [[ -n $awaited && $word != -* ]]; then
    _trawl_offer "$awaited" "$word"
    return 0
  fi
  local kind name wanted=command
  [[ $word != -* && $entries =~ $'\n'(command|operand) ]] || wanted=flag
  while read -r kind name _; do
    if [[ $kind == "$wanted" && $name == "$word"* ]]; then
      COMPREPLY+=("$name")
    elif [[ $kind == operand && $wanted != flag ]]; then
      _trawl_offer "$name" "$word"
    fi
  done <<<"$entries"
}

complete -F _trawl trawl trawl-coordinator trawl-worker
