# shellcheck shell=sh disable=SC2154
# Sourced by sanitize.sh and vitis.sh, with $kernels set to this folder: what they need to know of a
# PE, and its vectors.

# pe_list PE KEY: the strings of a list in the PE's kernel.json, which has one on each line.
pe_list() {
    sed -n "/^ *\"$2\": \[/,/\]/s/^ *\"\([^\"]*\)\",\{0,1\}\$/\1/p" "$kernels/pe/$1/kernel.json"
}

# pe_scheme PE: the scheme's name, as `pqcha` spells it.
pe_scheme() {
    family=${1%_*}
    case $family in
        aes256gcm) echo aes-256-gcm ;;
        kyber*) echo "kyber$((256 * ${family#kyber}))" ;;
        mlkem*) echo "ml-kem-${family#mlkem}" ;;
        mldsa*) echo "ml-dsa-${family#mldsa}" ;;
        *) echo "$family" ;;
    esac
}

# generate ARGUMENTS...: `pqcha generate`, from $PQCHA or else from this workspace.
generate() {
    if [ -n "${PQCHA:-}" ]; then
        "$PQCHA" generate "$@"
    else
        cargo run --release -q --manifest-path "$kernels/../Cargo.toml" -- generate "$@"
    fi
}
