#!/usr/bin/env bash
# Runs a command, or a shell, with a Slurm cluster of one node on loopback, and then stops the cluster.
# It needs Debian's slurm-wlm and munge, and no root. It leaves the machine's own Slurm alone.
set -euo pipefail
PATH=$PATH:/usr/sbin
for program in munged slurmctld slurmd sbatch; do
  command -v $program > /dev/null || { echo "error: no $program: install slurm-wlm and munge" >&2; exit 3; }
done

folder=$(mktemp -d)
export SLURM_CONF=$folder/slurm.conf
daemons=()

# until_true SECONDS COMMAND...: repeats the command until it succeeds, and fails after that many seconds.
until_true() {
  local end=$((SECONDS + $1))
  shift
  until "$@" 2> /dev/null; do
    [ $SECONDS -lt $end ] || return 1
    sleep 0.2
  done
}
is_idle() { [ "$(sinfo --noheader --partition=main --format=%T)" = idle ]; }
is_empty() { [ -z "$(squeue --noheader)" ]; }

# Cancels the jobs that are left, ends the daemons, the last one first, and removes their files.
stop() {
  if [ -n "${is_up:-}" ]; then
    scancel --me || true
    until_true 20 is_empty || true
  fi
  for pid in ${daemons[@]+"${daemons[@]}"}; do
    kill "$pid" 2> /dev/null || true
    wait "$pid" || true
  done
  rm -rf "$folder"
}
trap stop EXIT

# start PROGRAM...: starts a daemon in a session of its own, so that Ctrl-C reaches only the command.
start() {
  setsid "$@" >> "$folder/log" 2>&1 &
  daemons=($! ${daemons[@]+"${daemons[@]}"})
}

# fail NAME: shows the daemons' log, and says that NAME did not start.
fail() {
  cat "$folder/log" >&2
  echo "error: $1 did not start" >&2
  exit 3
}

# The two ports are chosen below those that Linux hands out by itself.
port=$((20000 + RANDOM % 6000 * 2))
mkdir "$folder"/{state,spool}
cat > "$SLURM_CONF" << EOF
ClusterName=pqcha
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
KillWait=10
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=sched_interval=1,batch_sched_delay=0,bf_interval=1
# The node claims more than it has, so that jobs that ask for Vivado's share can start.
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=32 RealMemory=524288
PartitionName=main Nodes=node Default=YES
PartitionName=long Nodes=node
EOF

(umask 077 && head -c 128 /dev/urandom > "$folder/munge.key")
start munged --foreground --force --socket="$folder/munge.socket" --key-file="$folder/munge.key" \
  --pid-file="$folder/munge.pid" --seed-file="$folder/munge.seed"
until_true 10 test -S "$folder/munge.socket" || fail munge
start slurmctld -D
start slurmd -D -N node
until_true 60 is_idle || fail Slurm
is_up=yes

PQCHA_TEST_SLURM=$SLURM_CONF "${@:-${SHELL:-sh}}"
