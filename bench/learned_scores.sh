#!/usr/bin/env bash
# The mean scores of `learned` on each validation set, beside the other models and its own variants.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../scripts/common.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
PATH=$root/build/release/bin:$PATH
echo set,model,auc,sauc,nss,ig
for set in "${FOVEA_DATA:?}"/{video,images}/val/*/; do
  mapfile -t inputs < <(find "$set" -name '*.mp4' -o -name '*.jpg')
  mkdir -p "$work"/{floats,avx2,every-frame}
  bench-learned --floats --out "$work/floats" "${inputs[@]}" >/dev/null
  DNNL_MAX_CPU_ISA=AVX2 bench-learned --out "$work/avx2" "${inputs[@]}" >/dev/null
  bench-learned --keyframe-seconds 0 --out "$work/every-frame" "${inputs[@]}" >/dev/null
  fovea score "$set" --state "$work" --model center,gbvs,classic,learned-still,learned,human --maps-kind density \
    --maps "floats=$work/floats" --maps "avx2=$work/avx2" --maps "every-frame=$work/every-frame" 2>/dev/null |
    awk -F, -v set="$(basename "$set")" '$1 == "mean" { printf "%s,%s,%.3f,%.3f,%.3f,%.3f\n", set, $2, $3, $6, $7, $11 }'
  rm -r "${work:?}"/*
done
