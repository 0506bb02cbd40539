// An enum on the wire lists the core's values in their order, after a zero for "unspecified".
#pragma once

#include "fovea/base/status.h"

namespace fovea {

template <typename Wire, typename Core>
constexpr Wire ToWire(Core value) {
  return static_cast<Wire>(static_cast<int>(value) + 1);
}

template <typename Wire, typename Core>
constexpr bool InStep(Core core_last, Wire wire_last) {
  return ToWire<Wire>(core_last) == wire_last;
}

// Leaves `target` as it is if the field is unset.
template <typename Core, typename Wire>
absl::Status OverrideEnum(Core& target, Wire value, Wire last, std::string_view field) {
  const int number = value;
  if (number < 0 || number > last) return InvalidArgument("{} is {}, which is not one of its values", field, number);
  if (number != 0) target = static_cast<Core>(number - 1);
  return absl::OkStatus();
}

}  // namespace fovea
