#!/usr/bin/env bash
# Makes real footage as 1080p30 H.264 from the sample, looped to any length.
# Usage: reference_clip.sh FILE [SECONDS] [BITRATE]
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../scripts/common.sh"

unpack_sample
once=$(mktemp --suffix .mp4)
trap 'rm -f "$once"' EXIT
ffmpeg -v error -y -i "$sample_folder/cockatoo.mp4" -vf 'setpts=N/30/TB,scale=1920:1080' -r 30 -t 9 \
  -pix_fmt yuv420p -c:v libx264 -preset faster -b:v "${3:-5M}" -c:a aac "$once"
ffmpeg -v error -y -stream_loop -1 -i "$once" -t "${2:-9}" -c copy "$1"
