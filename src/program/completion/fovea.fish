# Fish completion for fovea and fovea-server. The program itself says what may come next.
function __fovea_complete
    set -l words (commandline -opc)
    set -l last (commandline -ct)
    set -l lines ($words[1] --complete $words[2..] "$last" 2>/dev/null)
    set -l flag (string match -r -- '^--[^=]*=' "$last")
    set -l path (string replace -r -- '^--[^=]*=' '' "$last")
    switch "$lines[1]"
        case :files
            __fish_complete_path "$path" | string replace -r -- '^' "$flag"
        case :folders
            __fish_complete_directories "$path" | string replace -r -- '^' "$flag"
        case '*'
            string join -- \n $lines
    end
end
for program in fovea fovea-server
    complete --command $program --erase
    complete --command $program --no-files --arguments '(__fovea_complete)'
end
