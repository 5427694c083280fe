#compdef facespace
# Asks the program what may come next. If it offers nothing, zsh offers files.
_facespace() {
  local -a offers=(${(f)"$(${~words[1]} --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if ((${#offers})); then
    offers=("${(@)offers//:/\\:}")
    offers=("${(@)offers/$'\t'/:}")
    _describe facespace offers
  else
    compset -P '--*='
    _files
  fi
}
if [[ $funcstack[1] == _facespace ]]; then _facespace; else compdef _facespace facespace; fi
