#!/usr/bin/env bash
# Synthesises PEs with Bambu, and tests the hardware in Verilator.
#
# Usage: hardware.sh [PE or SCHEME...]
#
# Without a name it takes all 38 PEs, which lasts hours.
#
#   PQCHA  the pqcha binary (a release build of this workspace)
#   JOBS   how many PEs are synthesised at once (1)
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
if [ -z "${PQCHA:-}" ]; then
  cargo build --release --locked --manifest-path "$root/Cargo.toml"
  PQCHA=${CARGO_TARGET_DIR:-$root/target}/release/pqcha
fi
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# test_core FOLDER: runs ten official records with the checks beyond them, and then the same records
# with random stalls on the bus.
test_core() {
  "$PQCHA" kat --core "$1" --limit 10 || return
  "$PQCHA" kat --core "$1" --limit 10 --vectors-only --stalls 1
}

failed=()
if ! "$PQCHA" hls "${@:-all}" --tool bambu --jobs "${JOBS:-1}" -o "$folder"; then
  failed+=(synthesis)
fi
for core in "$folder"/*/; do
  # If no PE was synthesised, the pattern stands for itself.
  [ -d "$core" ] || continue
  name=$(basename "$core")
  printf '\n== %s\n' "$name"
  if ! test_core "$core"; then
    failed+=("$name")
  fi
done

if [ ${#failed[@]} -gt 0 ]; then
  echo "failed: ${failed[*]}" >&2
  exit 1
fi
echo "Every PE has passed."
