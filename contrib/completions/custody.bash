# bash completion for custody. The program lists the candidates; with none, files are offered.

_custody() {
    mapfile -t COMPREPLY < <(custody --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f 1)
}

complete -o default -F _custody custody
