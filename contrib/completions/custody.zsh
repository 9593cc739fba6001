#compdef custody
# The program lists the candidates; with none, files are offered.

local -a candidates
candidates=(${(f)"$(custody --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
candidates=(${candidates/$'\t'/:})
_describe custody candidates || _files
