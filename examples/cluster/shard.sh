#!/usr/bin/env bash
# One shard of a job: shard.sh INPUT FOLDER N [I]. Put your own pipeline here.
# I defaults to the Slurm task's number. A shard's file is there only if the shard is done.
set -euo pipefail
input=$1 folder=$2 count=$3 index=${4:-$SLURM_ARRAY_TASK_ID}
part=$folder/part-$index-of-$count
[[ $part.jsonl -nt $input ]] && exit

ad-clean --shard "$index/$count" "$input" | ad-did |
	ad-embed -m "${MODEL:-xlm-r}" --npy "$part.npy" > "$part.$$.unfinished"
mv "$part.$$.unfinished" "$part.jsonl"
rm -f "$part".*.unfinished
