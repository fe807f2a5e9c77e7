#!/usr/bin/env bash
# Fuzzes the readers of vector files: run.sh [SECONDS]. It needs a C++ compiler, for libFuzzer.
# An input that panics, takes 10 s or needs 1 GB ends the run, and is left in target/fuzz/.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=${CARGO_TARGET_DIR:-$PWD/target}/fuzz
host=$(rustc -vV | sed -n 's/^host: //p')
mkdir -p "$work/corpus"

PQCHA_CORPUS=$work/corpus cargo test -q -p pqcha-kat --test kat -- --ignored write_the_fuzzers_corpus

# Only the readers report coverage: the model's arithmetic would drown them, and slow every run.
coverage=-Cpasses=sancov-module
for option in level=4 inline-8bit-counters pc-table trace-compares; do
  coverage+=" -Cllvm-args=-sanitizer-coverage-$option"
done
cat > "$work/rustc" << WRAPPER
#!/usr/bin/env bash
case \$CARGO_PKG_NAME in
  pqcha-kat | pqcha-system | struson) exec "\$@" $coverage ;;
  *) exec "\$@" ;;
esac
WRAPPER
chmod +x "$work/rustc"
RUSTC_WRAPPER=$work/rustc RUSTFLAGS="--cfg fuzzing" CARGO_TARGET_DIR=$work \
  cargo build -q -p pqcha-kat --example parsers --target "$host"

RAYON_NUM_THREADS=1 "$work/$host/debug/examples/parsers" "$work/corpus" -max_total_time="${1:-600}" \
  -timeout=10 -rss_limit_mb=1000 -max_len=65536 -artifact_prefix="$work/" -print_final_stats=1 \
  -entropic_scale_per_exec_time=1
