# shellcheck shell=sh disable=SC2154
# Shell functions that describe a PE and make its vectors. sanitize.sh and vitis.sh source this file,
# after they have set $kernels to this folder.

# pe_list PE KEY: prints the strings of the list KEY in the PE's kernel.json.
pe_list() {
    # The first sed picks the lines of the list. The file has one string on each line, which the
    # second sed prints without its quotes and comma.
    sed -n "/^ *\"$2\": \[/,/\]/p" "$kernels/pe/$1/kernel.json" |
        sed -n 's/^ *"\([^"]*\)",\{0,1\}$/\1/p'
}

# pe_scheme PE: prints the name of the PE's scheme, as `pqcha` spells it.
pe_scheme() {
    name_prefix=${1%_*}
    case $name_prefix in
        aes256gcm) echo aes-256-gcm ;;
        kyber*) echo "kyber$((256 * ${name_prefix#kyber}))" ;;
        mlkem*) echo "ml-kem-${name_prefix#mlkem}" ;;
        mldsa*) echo "ml-dsa-${name_prefix#mldsa}" ;;
        *) echo "$name_prefix" ;;
    esac
}

# generate ARGUMENTS...: runs `pqcha generate`, with the binary in $PQCHA or else through cargo.
generate() {
    if [ -n "${PQCHA:-}" ]; then
        "$PQCHA" generate "$@"
    else
        cargo run --release -q --manifest-path "$kernels/../Cargo.toml" -- generate "$@"
    fi
}
