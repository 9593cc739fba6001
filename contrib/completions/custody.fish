# fish completion for custody. The program lists the candidates; with none, files are offered.

function __custody_candidates
    set -l current (commandline -ct)
    custody --complete (commandline -opc)[2..] "$current" 2>/dev/null
end

complete -c custody -f -n '__custody_candidates | string length -q' -a '(__custody_candidates)'
