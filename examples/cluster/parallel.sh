#!/usr/bin/env bash
# N shards under GNU parallel, with a GPU to each slot, then the report: parallel.sh INPUT FOLDER N
#
#   GPUS=0,1,2,3 parallel.sh tweets.jsonl.gz out 16
#
# Run it again after a failure: shards that are done return at once.
set -euo pipefail
input=$1 folder=$2 count=$3 here=$(dirname "$0")
export GPUS=${GPUS:-${CUDA_VISIBLE_DEVICES:-0}}
slots=$(tr , '\n' <<< "$GPUS" | wc -l)
export OMP_NUM_THREADS=$((($(getconf _NPROCESSORS_ONLN) + slots - 1) / slots))
mkdir -p "$folder"

# The paths travel in the environment, where parallel does not read {} in them as its own.
export here input folder count
seq 0 $((count - 1)) | PARALLEL_SHELL=bash parallel --jobs "$slots" \
	'CUDA_VISIBLE_DEVICES=$(cut -d , -f {%} <<< "$GPUS") "$here/shard.sh" "$input" "$folder" "$count" {}'
"$here/report.sh" "$folder" "$count"
