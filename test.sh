#!/usr/bin/env bash
# Every check of the project. docs/testing.md says what each is for.
set -euo pipefail
cd "$(dirname "$0")"
target=${CARGO_TARGET_DIR:-$PWD/target}
skipped=()

step() {
  printf '\n== %s\n' "$*"
  "$@"
}

# skip WHAT: in CI, that is an error.
skip() {
  if [ -n "${CI:-}" ]; then
    echo "error: CI cannot skip $1" >&2
    exit 1
  fi
  skipped+=("$1")
}

# provide PROGRAM PACKAGE: finds PROGRAM, or installs PACKAGE from conda-forge under the target folder.
provide() {
  local prefix=$target/tools/$1 manager
  PATH=$PATH:$prefix/bin
  command -v "$1" > /dev/null && return
  manager=$(command -v micromamba || command -v mamba || command -v conda) || return
  "$manager" create -q -y -p "$prefix" --override-channels -c conda-forge "$2" >&2
}

if ! { cargo fmt --version && cargo clippy --version; } > /dev/null 2>&1; then
  step rustup component add rustfmt clippy
fi

step cargo fmt --all --check
if provide clang-format clang-format; then
  step find kernels card cli -name '*.[ch]' -exec clang-format --dry-run -Werror {} +
else
  skip "the format of the C code (no clang-format, and no conda to get it)"
fi
if provide shellcheck shellcheck; then
  step shellcheck -x -P SCRIPTDIR test.sh .ci/run ./*/*.sh kat/fuzz/run.sh
else
  skip "the shell scripts' lint (no shellcheck, and no conda to get it)"
fi
step cargo clippy --locked --workspace --all-targets -- -D warnings
step env RUSTDOCFLAGS=-Dwarnings cargo doc --locked --workspace --no-deps

if provide tclsh tk; then
  step cargo test --locked --workspace
else
  skip "the sweeps (their stand-ins need tclsh, and there is no conda to get it)"
  step cargo test --locked --workspace -- --skip sweep::
fi
step cargo run --locked --example key_exchange
if [ -n "${PQCHA_VECTORS:-}" ]; then
  step cargo test --locked --workspace --test cli -- --ignored public_files
else
  skip "the public vector files (PQCHA_VECTORS is not set)"
fi
if [ -n "${PQCHA_REPORTS:-}" ]; then
  step cargo test --locked --workspace --test reports -- --ignored old_reports
else
  skip "the vendor's sample reports (PQCHA_REPORTS is not set)"
fi
# These tests mostly wait.
with_slurm=(toolflow/slurm.sh cargo test --locked --workspace --test cli -- --ignored --test-threads=4)
if PATH=$PATH:/usr/sbin command -v slurmctld > /dev/null; then
  step "${with_slurm[@]}" slurm::on_the_double
else
  skip "sweeps on Slurm (install slurm-wlm and munge)"
fi

# The rest come from outside the project, so CI may lack them too.
if [ -n "${PQCHA_TEST_TAPASCO:-}" ]; then
  step "${with_slurm[@]}" on_real_tapasco
else
  skipped+=("TaPaSCo's real toolflow (PQCHA_TEST_TAPASCO is not set)")
fi
if [ -n "${PQCHA_TEST_REPORTS_2025:-}" ]; then
  step cargo test --locked --workspace --test reports -- --ignored reports_of_2025
else
  skipped+=("reports of Vivado 2025 (PQCHA_TEST_REPORTS_2025 is not set)")
fi
if [ -n "${PQCHA_TEST_LIBTAPASCO:-}" ]; then
  step cargo test --locked --workspace --test cli -- --ignored on_real_libtapasco
else
  skipped+=("the real libtapasco (PQCHA_TEST_LIBTAPASCO is not set)")
fi
if [ -n "${PQCHA_TEST_PAPER_RUNTIME:-}" ]; then
  step cargo test --locked --workspace --test cli -- --ignored the_papers_runtime
else
  skipped+=("PQC-HA's own runtime (PQCHA_TEST_PAPER_RUNTIME is not set)")
fi
step env PQCHA="$target/debug/pqcha" kernels/sanitize.sh

echo
for what in ${skipped[@]+"${skipped[@]}"}; do
  echo "skipped: $what"
done
echo "All checks that ran have passed."
