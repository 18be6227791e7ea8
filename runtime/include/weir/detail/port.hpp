// A node and the ends of its edges as a worker sees them, without their types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "weir/detail/edge/receiver.hpp"
#include "weir/detail/edge/sender.hpp"
#include "weir/detail/late_items.hpp"
#include "weir/detail/step_budget.hpp"
#include "weir/step.hpp"

namespace weir {

template <Item T>
class Input;
template <Item T>
class Output;
enum class InputState;

namespace detail {

/// A worker has other edges to serve, and the experiment is slower with longer bursts.
inline constexpr std::size_t port_burst_bytes = burst_bytes / 2;

/// Unwinds a node that has read up to the place where a node before it failed.
struct UpstreamFailed {};

/// Decides what a node is told once an input has been closed and emptied.
class EndGate {
 public:
  virtual InputState at_end() = 0;

 protected:
  ~EndGate() = default;
};

struct PortSetup {
  EdgeView edge;
  const Effort* effort = nullptr;  ///< the worker's, which changes from round to round
  std::uint32_t origin = 0;        ///< stamps the signals that this port's node makes
  EndGate* gate = nullptr;
};

class alignas(line_pair) Port {
 public:
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  virtual ~Port() = default;

  /// Stands in for a node that has finished or failed: an output ends, and an input drops all that
  /// still comes. Is called until it returns `Step::finished`.
  virtual Step wind_down(bool failed) = 0;

  /// An output has refused something.
  void note_full() noexcept { was_full = is_full = true; }

  bool was_full = false;      ///< for the profile, which clears it when the node progresses
  bool is_full = false;       ///< for the supervisor, which clears it before a step
  std::uint64_t signals = 0;  ///< how many an output has sent, without the runtime's own

 protected:
  explicit Port(const PortSetup& setup) : effort_(setup.effort) {}
  Effort effort() const noexcept { return *effort_; }

 private:
  const Effort* effort_;
};

struct Ports {
  template <class T>
  Input<T>& input(std::size_t index = 0) const {
    return static_cast<Input<T>&>(*inputs[index]);
  }

  template <class T>
  Output<T>& output(std::size_t index = 0) const {
    return static_cast<Output<T>&>(*outputs[index]);
  }

  std::span<Port* const> inputs;
  std::span<Port* const> outputs;
  StepTimer* timer = nullptr;
};

/// One virtual call per batch, with the loop over the items inlined behind it.
class alignas(line_pair) Node {
 public:
  Node() = default;
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  virtual ~Node() = default;

  virtual Step step(Context& context, const Ports& ports) = 0;

  /// Whether a node without inputs is to finish when the run stops. A bridge from another rank has
  /// no inputs either, but must go on until its sender has finished.
  virtual bool is_source() const { return true; }

  /// Whether a source is simply no longer stepped when the run stops. If not, it watches
  /// `Context::stopping` itself, and first sends what it holds.
  virtual bool stops_at_once() const { return true; }

  /// Whether the end of its input may make it do more than pass the end on.
  virtual bool acts_on_end() const { return false; }

  /// After a step that starved: whether more on this input could let it go on.
  virtual bool awaits(std::size_t /*input*/) const { return true; }

  /// How many items it sets aside from one input while it awaits another, if it can do that at all.
  virtual std::optional<std::size_t> room() const { return std::nullopt; }
  /// Raises that limit, because the input that it awaits cannot come otherwise.
  virtual void make_room() {}

  /// Is asked once, after the node's last step.
  virtual LateItems late_items() const { return {}; }
};

/// The runtime's own way into a port.
struct PortAccess {
  template <class InputOrOutput>
  static auto& edge(InputOrOutput& port) noexcept {
    return port.edge_;
  }

  /// The next signal, if that is what comes next, be it a user's or the runtime's.
  template <class T>
  static const Signal* any_signal(Input<T>& input) {
    return input.any_signal();
  }
};

}  // namespace detail
}  // namespace weir
