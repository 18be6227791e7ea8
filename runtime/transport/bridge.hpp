// The two nodes that stand in for an edge whose ring cannot be shared. Each runs on the worker of
// the node beside it, so that node sees an ordinary edge.
#pragma once

#include <functional>
#include <memory>

#include "runtime/transport/link.hpp"
#include "weir/detail/blueprint.hpp"

namespace weir::detail {

/// Without a `link`, a bridge uses its edge of bytes: the sender's output, the receiver's input.
NodeFactory sending_bridge(const Packing& packing, const std::shared_ptr<LinkSender>& link);

/// Calls `on_failure` just before it passes on the mark that a node upstream has failed.
NodeFactory receiving_bridge(const Packing& packing, const std::shared_ptr<LinkReceiver>& link,
                             const std::function<void()>& on_failure);

}  // namespace weir::detail
