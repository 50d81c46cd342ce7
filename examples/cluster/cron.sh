#!/usr/bin/env bash
# Name the dialects in each new or changed file of a folder: cron.sh INBOX OUTBOX
#
#   PATH=/home/me/venv/bin:/usr/bin:/bin
#   */10 * * * * /home/me/cron.sh /data/inbox /data/dialects
#
# It is silent unless a file fails. Such a file holds up no other, and is tried again next time.
set -uo pipefail
inbox=$1 outbox=$2 status=0
mkdir -p "$outbox" && exec 9> "$outbox/.lock" || exit
flock --nonblock 9 || exit 0 # The last run is still at work.

# A file that changed in the last minute may still be arriving.
while IFS= read -r -d '' file; do
	result=$outbox/${file##*/}.jsonl
	[[ $result -nt $file ]] && continue
	ad-clean "$file" | ad-did > "$outbox/.unfinished" && mv "$outbox/.unfinished" "$result" || status=1
done < <(find "$inbox" -maxdepth 1 -type f ! -name '.*' -mmin +1 -print0)
rm -f "$outbox/.unfinished"
exit $status
