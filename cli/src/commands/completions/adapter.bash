# shellcheck shell=bash
# Bash splits --name=value into three words, and quotes a completion only if it is told to.
_pqcha() {
    local typed=("${COMP_WORDS[@]}") cursor=$COMP_CWORD index word
    local COMP_WORDS=() COMP_CWORD=$cursor
    for index in "${!typed[@]}"; do
        if [[ ${typed[index]} == = && ${typed[index - 1]} == --* ]] && ((index < cursor)); then
            ((COMP_CWORD -= 1))
        else
            COMP_WORDS+=("${typed[index]}")
        fi
    done
    _clap_complete_pqcha "$@"
    for word in "${COMPREPLY[@]}"; do
        if [[ $word == *[![:alnum:]/._,+~-]* ]]; then
            compopt -o filenames 2> /dev/null
        fi
    done
    return 0
}
complete -o nospace -o default -F _pqcha pqcha
