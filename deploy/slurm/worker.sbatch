#!/usr/bin/env bash
# Adds a worker to a Trawl fleet until the work runs out. Arguments go to trawl-worker.
#
#   export TRAWL_SERVER=head:7411 TRAWL_CERTIFICATE=~/certificate.pem TRAWL_TOKEN_FILE=~/worker.token
#   sbatch --array=1-8 worker.sbatch
#   sbatch --gpus=1 worker.sbatch --device cuda
#
# A worker keeps no state, so the job can be preempted or requeued at any moment. It takes
# sweeps of images if the LibTorch add-on has been unpacked over the archive that is on PATH.
#
#SBATCH --job-name=trawl-worker
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=1G
#SBATCH --time=4:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@60
set -euo pipefail

# Not every cluster confines a job with cgroups, so the worker is told what it was given.
flags=(--cores "$SLURM_CPUS_PER_TASK")
megabytes=${SLURM_MEM_PER_NODE:-$((${SLURM_MEM_PER_CPU:-0} * SLURM_CPUS_PER_TASK))}
((megabytes == 0)) || flags+=(--memory "$((megabytes * 4 / 5))MiB")

trawl-worker "${flags[@]}" --name "slurm-$SLURM_JOB_ID.${SLURM_RESTART_COUNT:-0}" \
  --exit-when-idle "${TRAWL_IDLE_SECONDS:-300}" "$@" &
worker=$!

# On SIGTERM a worker checkpoints, hands its runs back and exits.
drain() {
  kill -TERM "$worker" 2>/dev/null || true
  wait "$worker"
}

# One task of an array has the array's own id, under which scontrol would requeue every task.
job=$SLURM_JOB_ID
[[ -z ${SLURM_ARRAY_TASK_ID-} ]] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID

# TERM: Slurm is ending the job, and knows whether to requeue it. USR1: the time limit is near.
trap 'drain; exit' TERM
trap 'drain || true; scontrol requeue "$job"; exit' USR1
wait "$worker"
