// An enum on the wire lists the core's values in their order, after a zero for "unspecified".
#pragma once

namespace fovea {

template <typename Wire, typename Core>
constexpr Wire ToWire(Core value) {
  return static_cast<Wire>(static_cast<int>(value) + 1);
}

template <typename Wire, typename Core>
constexpr bool InStep(Core core_last, Wire wire_last) {
  return ToWire<Wire>(core_last) == wire_last;
}

}  // namespace fovea
