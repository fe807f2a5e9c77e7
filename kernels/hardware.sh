#!/usr/bin/env bash
# Takes PEs through Bambu and Verilator: ten official records and the checks beyond them, and then the
# same records with random stalls. Without a name, it takes all 38, which lasts hours.
#
# Usage: hardware.sh [PE or SCHEME...]. PQCHA names the binary, and JOBS how many are synthesised at once.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
if [ -z "${PQCHA:-}" ]; then
  cargo build --release --locked --manifest-path "$root/Cargo.toml"
  PQCHA=${CARGO_TARGET_DIR:-$root/target}/release/pqcha
fi
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

failed=()
"$PQCHA" hls "${@:-all}" --tool bambu --jobs "${JOBS:-1}" -o "$folder" || failed+=(synthesis)
for core in "$folder"/*/; do
  [ -d "$core" ] || continue
  printf '\n== %s\n' "$(basename "$core")"
  { "$PQCHA" kat --core "$core" --limit 10 && "$PQCHA" kat --core "$core" --limit 10 --vectors-only --stalls 1; } ||
    failed+=("$(basename "$core")")
done

if [ ${#failed[@]} -gt 0 ]; then
  echo "failed: ${failed[*]}" >&2
  exit 1
fi
echo "Every PE has passed."
