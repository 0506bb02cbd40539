#!/usr/bin/env bash
# Fits the built-in fusion `classic` and writes models/classic-2.txtpb. FOVEA_DATA is the folder of the gaze datasets.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
data=${FOVEA_DATA:?set FOVEA_DATA to the folder that holds video/train and images/train}
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
fovea() { "$root/build/release/bin/fovea" --state "$state" "$@"; }

# One set of stills carries two fifths of the weight. Less shrinkage costs accuracy on busy scenes that are held out of
# training, and more costs it on stills and faces.
model=$(fovea train fusion "$data"/video/train/{find,hevc} "$data/images/train/mit1003" --shrinkage 3 --name fitted \
  --members achanta,context,wavelet,gbvs,random-surround,pqft,gbvs-flicker,local-motion)
{
  echo "# A fovea.v1.Fusion, written by training/classic.sh. Its card is classic.md."
  fovea models show "$model" | sed -n '/^settings/,/^training/p' | sed '$d' | cut -c11-
} >"$state/classic.txtpb"
mv "$state/classic.txtpb" "$root/models/classic-2.txtpb"
echo "Wrote models/classic-2.txtpb. Build again to compile it in." >&2
