# shellcheck shell=bash
# Bash completion for bmoa. Commands and options come from --help, so they are never out of date.

_bmoa_offer() {
  mapfile -t COMPREPLY < <(compgen -W "$*" -- "$cur")
}

# Completes the value of the option in $prev, whose placeholder in --help is $1.
_bmoa_value() {
  case $prev:$1 in
    --depth:*) _bmoa_offer mechanism function line pass ;;
    --fail-on:*) _bmoa_offer deviation degradation ;;
    --goal:*) _bmoa_offer auto bits pass accuracy ;;
    --mode:*) _bmoa_offer dataflow ir ;;
    --reference:*) _bmoa_offer auto mpfr wide stable none ;;
    --shadow:*) _bmoa_offer mpfr wide ;;
    --target:*) _bmoa_offer x86-64-v3 x86-64 aarch64 ;;
    --type:*) _bmoa_offer float32 float64 ;;
    *:DIR | *:FOLDER) _filedir -d ;;
    *:COMMAND | *:COMPILER)
      compopt -o filenames
      mapfile -t COMPREPLY < <(compgen -c -- "$cur")
      ;;
    *:FILE | *:PATH) _filedir ;;
  esac
}

_bmoa() {
  # shellcheck disable=SC2034 # _init_completion sets split
  local cur prev words cword split i help
  _init_completion -s || return
  for ((i = 2; i < COMP_CWORD; i++)); do
    if [[ ${COMP_WORDS[i]} == -- ]]; then
      _command_offset $((i + 1))
      return
    fi
  done

  local bmoa=${1/#\~\//$HOME/}
  if ((cword == 1)); then
    _bmoa_offer "$("$bmoa" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')" \
      --help --version
    return
  fi

  help=$("$bmoa" "${words[1]}" --help 2>/dev/null) || return
  if [[ $prev == -* && $help =~ $'\n'"  "(-.,\ )?("$prev"=|"$prev",\ --[a-z-]+=)([^ ]+) ]]; then
    _bmoa_value "${BASH_REMATCH[3]}"
  elif [[ $cur == -* ]]; then
    _bmoa_offer "$(sed -n 's/^  \(-., \)\?\(--[a-z0-9-]*\).*/\2/p' <<<"$help")"
  elif [[ ${words[1]} == snapshot ]] && ((cword == 2)); then
    _bmoa_offer update check
  else
    _filedir -d
  fi
} && complete -F _bmoa bmoa
