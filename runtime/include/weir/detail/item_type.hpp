// What the executor can do with an edge whose item type it does not know.
#pragma once

#include <memory>
#include <type_traits>

#include "weir/detail/packing.hpp"
#include "weir/ports.hpp"

namespace weir::detail {

struct ItemType {
  SlotType slot;
  bool owns_memory = false;          ///< an item may hold much more than its slot
  const Packing* packing = nullptr;  ///< null if an item means nothing in another process
  std::unique_ptr<Port> (*make_input)(const PortSetup&) = nullptr;
  std::unique_ptr<Port> (*make_output)(const PortSetup&) = nullptr;
  void (*destroy_leftovers)(const EdgeView&) = nullptr;
};

template <class InputOrOutput>
std::unique_ptr<Port> make_port(const PortSetup& setup) {
  return std::make_unique<InputOrOutput>(setup);
}

template <class T>
inline constexpr ItemType item_type{
    .slot = item_slot<T>,
    .owns_memory = !std::is_trivially_copyable_v<T>,
    .packing = packing_of<T>,
    .make_input = make_port<Input<T>>,
    .make_output = make_port<Output<T>>,
    .destroy_leftovers = destroy_leftovers<T, Signal>,
};

}  // namespace weir::detail
