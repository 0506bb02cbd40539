#include <unistd.h>

#include <ctime>
#include <fstream>

#include "server/transport/call.h"

namespace fovea {
namespace {

double ResidentBytes() {
  double all_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * getpagesize();
}

}  // namespace

void AddServerGauges(const ServerParts& server) {
  const auto add = [&](const char* name, const char* help, auto read) {
    server.metrics.Sample(name, help, [read] { return static_cast<double>(read()); });
  };
  add("fovea_workers", "Threads that analyse frames.", [server] { return server.pool.size(); });
  add("fovea_open_calls_limit", "The most open calls.", [server] { return server.options.limits.streams; });
  add("fovea_queued_bytes", "Bytes held by queues and by the state of streams.",
      [server] { return server.budget.held(); });
  add("fovea_state_bytes", "The part of those that is state.",
      [server] { return server.budget.used(ByteBudget::Use::kState); });
  add("fovea_job_bytes", "Bytes taken by frames under analysis.",
      [server] { return server.budget.used() - server.budget.held(); });
  add("fovea_queued_bytes_limit", "Queued bytes at which calls are refused.",
      [server] { return server.budget.limit(); });
  add("fovea_upload_bytes", "Bytes of uploaded frames.", [server] { return server.uploads.bytes(); });
  add("fovea_store_up", "Whether the store answers.", [server] { return server.catalogue.StoreHealth().ok(); });
  add("fovea_access_files_ok", "Whether the certificates and tokens on disk are those in force.",
      [server] { return server.access.files_ok(); });
  if (server.access.tls()) {
    add("fovea_certificate_expiry_timestamp_seconds", "When the server's certificate expires.",
        [server] { return server.access.tls()->expiry; });
  }
  add("fovea_cpu_seconds_total", "The process's CPU time.",
      [] { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; });
  add("fovea_resident_bytes", "The process's memory.", ResidentBytes);
}

}  // namespace fovea
