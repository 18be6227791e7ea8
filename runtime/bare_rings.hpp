// The one private header that a workload may include. The paper engine measures Li and Buhler's
// protocols, and not the library's, so it runs them itself on the plain rings under its ports.
#pragma once

#include <cstdint>

#include "weir/detail/paper/paper_edge.hpp"
#include "weir/detail/paper/tagged_edge.hpp"
#include "weir/ports.hpp"

namespace weir::bare {

using detail::ControlMessage, detail::PaperReceiver, detail::PaperSender;
using detail::relax, detail::RingReceiver, detail::RingSender;
using detail::Tagged, detail::TaggedReceiver, detail::TaggedSender;

/// The data ring under an input or an output. Once it is used, the port's own calls for items
/// must not be.
template <class InputOrOutput>
auto ring_of(InputOrOutput& port) noexcept {
  return detail::plain_ring_of(detail::PortAccess::edge(port));
}

/// Whether the sender has closed the edge, though items may still be in the ring.
template <class T>
bool sender_closed(Input<T>& input) noexcept {
  return detail::PortAccess::edge(input).stream.is_over();
}

/// Tells the profile that the ring had no room, which the port cannot see for itself.
inline void note_full(detail::Port& output) noexcept { output.note_full(); }

/// How often the port has granted credit and read the other end's position, its bare ring included.
template <class InputOrOutput>
detail::Traffic traffic_of(InputOrOutput& port) noexcept {
  return detail::PortAccess::edge(port).traffic();
}

/// The bytes that have gone through an output's data ring and control ring.
template <class T>
std::uint64_t bytes_sent(Output<T>& output) noexcept {
  return ring_of(output).position() * sizeof(T) +
         static_cast<detail::Port&>(output).signals * sizeof(detail::PlacedSignal<Signal>);
}

}  // namespace weir::bare
