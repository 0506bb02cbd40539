#pragma once

#include <string>

#include "fovea/base/limits.h"
#include "src/models/model_kinds.h"
#include "src/store/postgres/postgres.h"

namespace fovea {

struct ServerLimits {
  FrameLimits frame;
  int64_t message_bytes = 256 * kMebibyte;
  int64_t message_fields = 1'000'000;
  int streams = 1024;
  int caller_streams = 0;                  // For one caller. 0 leaves it at `streams`.
  int64_t stream_bytes = 64 * kMebibyte;   // Queued for one stream.
  int64_t total_bytes = 2048 * kMebibyte;  // Half for all that streams hold, half for gRPC's buffers.
  int64_t still_bytes = 1152 * kMebibyte;  // For decoding one still, which may come on top of the total.
  int64_t frame_cache_bytes = 512 * kMebibyte;
  double frame_cache_seconds = 300;
  int64_t model_bytes = 256 * kMebibyte;
  int points = 1000;  // Remembered points in one call, up to kMaxRememberedPoints.
  double idle_seconds = 600;
  double ping_seconds = 30;
};

// Paths of files, which the server reads again when they change. Empty ones are not used.
struct AccessOptions {
  std::string certificate;
  std::string key;
  std::string client_ca;
  std::string tokens;
};

struct ServerOptions {
  // HOST:PORT or unix:PATH; port 0 takes a free one. Empty for a server that only its own process uses.
  std::string listen;
  // Allows an address that other machines can reach, whatever `access` lacks. Without authentication, all callers may
  // change models.
  bool insecure = false;
  int workers = 1;
  int threads_per_frame = 1;  // More than one pays only if there are fewer frames than cores, as with a single photo.
  std::string state;          // The folder for what is learned. Empty for the user's own.
  ServerLimits limits;
  PostgresOptions database;  // With a URL, it takes the place of `state`.
  AccessOptions access;
};

}  // namespace fovea
