#include "server/transport/grpc_status.h"

#include <string>

#include "src/program/flag_names.h"

namespace fovea {

// A client drops its connection, with all calls on it, if trailers pass 8 KiB. Encoding can triple a message's bytes.
grpc::Status ToGrpc(const absl::Status& status) {
  constexpr size_t kBytesAtEachEnd = 1000;
  std::string message(WithFlagNames(status).message());
  if (message.size() > 2 * kBytesAtEachEnd) {
    const auto start_of_letter = [&](size_t at) {
      while (at > 0 && (message[at] & 0xC0) == 0x80) --at;
      return at;
    };
    const size_t from = start_of_letter(kBytesAtEachEnd);
    message.replace(from, start_of_letter(message.size() - kBytesAtEachEnd) - from, "...");
  }
  return {static_cast<grpc::StatusCode>(status.code()), message};
}

}  // namespace fovea
