#compdef fovea fovea-server
# Zsh completion for fovea and fovea-server. The program itself says what may come next.
local -a lines=(${(f)"$(${~words[1]} --complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
case $lines[1] in
  :files) compset -P '*='; _files ;;
  :folders) compset -P '*='; _files -/ ;;
  *) lines=(${${lines%$'\t'}/$'\t'/:}); _describe fovea lines ;;
esac
