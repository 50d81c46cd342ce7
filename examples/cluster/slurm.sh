#!/usr/bin/env bash
# A Slurm job array, and a report once all of it succeeds: slurm.sh INPUT FOLDER N [SBATCH OPTION]...
#
#   slurm.sh tweets.jsonl.gz out 64 --gpus 1 --cpus-per-task 4 --time 1:00:00
#
# Run it again after a failure: only the shards that are not done are submitted.
set -euo pipefail
input=$1 folder=$2 count=$3 here=$(dirname "$0")
shift 3
mkdir -p "$folder/logs"

missing=
for ((index = 0; index < count; index++)); do
	[[ $folder/part-$index-of-$count.jsonl -nt $input ]] || missing+=${missing:+,}$index
done
if [[ $missing ]]; then
	array=$(sbatch --parsable --job-name shards --array "$missing" \
		--output "$folder/logs/%A-%a.log" "$@" "$here/shard.sh" "$input" "$folder" "$count")
	set -- "$@" --dependency "afterok:${array%;*}" --kill-on-invalid-dep yes
fi
sbatch --parsable --job-name report --output "$folder/logs/%j-report.log" "$@" \
	"$here/report.sh" "$folder" "$count"
