#!/usr/bin/env bash
# One model on all of a machine's GPUs: torchrun.sh followed by ad-train's own arguments.
#
#   torchrun.sh text train.conll dev.conll --preset ner -m marbert -o ner.model
#   torchrun.sh mlm corpus/*.gz --vocab corpus.vocab --preset paper -o bert.model
#   torchrun.sh did train.tsv --method combined -o combined.model
#   torchrun.sh speech recordings/ --text corpus.txt --preset paper -o speecht5.model
#   torchrun.sh asr clips.tsv -m speecht5.model --dialect-tokens -o asr.model
#
# The same line resumes a run that was killed, so it suits `sbatch --requeue --gpus 4`.
set -euo pipefail
exec torchrun --standalone --local-addr 127.0.0.1 --nproc-per-node "${PROCESSES:-gpu}" \
	--no-python ad-train "$@"
