# Asks the program what may come next. If it offers nothing, bash offers files.
_facespace() {
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f1)
}
complete -o default -F _facespace facespace
