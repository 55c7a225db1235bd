_tintype() {
    local offer
    COMPREPLY=()
    while IFS= read -r offer; do
        printf -v offer %q "$offer"
        COMPREPLY+=("$offer")
    done < <(VARIABLE=bash tintype -- "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
    if [[ ${#COMPREPLY[@]} -eq 1 && ${COMPREPLY[0]} == */ ]]; then
        compopt -o nospace 2>/dev/null
    fi
    return 0
}
complete -F _tintype tintype
