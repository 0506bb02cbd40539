# shellcheck shell=bash
# Bash completion for fovea and fovea-server. The program itself says what may come next.
_fovea() {
  local line=${COMP_LINE:0:COMP_POINT} words word
  # Not COMP_WORDS, which also breaks at "=" and ":". The dot makes a last word where there is none yet.
  # shellcheck disable=SC2162  # A backslash must go on escaping a space.
  read -a words <<<"$line."
  words[-1]=${words[-1]%.}
  local finished=${words[-1]%"$2"}  # Bash replaces only the part after such a break.
  COMPREPLY=()
  while IFS=$'\t' read -r word _; do
    case $word in
      :files) compopt -o default ;;
      :folders) compopt -o dirnames ;;
      *) COMPREPLY+=("${word#"$finished"}") ;;
    esac
  done < <("${1/#\~/$HOME}" --complete "${words[@]:1}" 2>/dev/null)
}
complete -F _fovea fovea fovea-server
