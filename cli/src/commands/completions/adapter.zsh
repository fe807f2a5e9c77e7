# pqcha sees a word before zsh expands or unquotes it, so zsh completes the paths that pqcha cannot.
_pqcha() {
    local matches_before=$compstate[nmatches]
    _clap_dynamic_completer_pqcha "$@"
    ((compstate[nmatches] > matches_before)) && return 0
    # In --name=value, only the value is a path.
    compset -P 1 '[-]-*='
    _files
}
compdef _pqcha pqcha
