#!/usr/bin/env bash
# Merge the N shards in a folder, and probe them: report.sh FOLDER N
set -euo pipefail
folder=$1 count=$2

# shard.sh leaves no file for a shard that failed, so an empty one only kept no record.
ad-merge --allow-empty "$folder"/part-*-of-"$count".jsonl -o "$folder/all.jsonl"
ad-probe "$folder/all.jsonl" -o "$folder/probes.jsonl"
