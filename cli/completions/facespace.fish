# Asks the program what may come next. If it offers nothing, fish offers files.
function __facespace_offers
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l current (commandline --current-token --cut-at-cursor)
    $words[1] --complete $words[2..] "$current" 2>/dev/null | string match --regex '.+'
end
complete --command facespace --condition '__facespace_offers >/dev/null' --no-files --arguments '(__facespace_offers)'
