// What every node deals with: signals, the outcome of a step, and its worker.
#pragma once

#include <chrono>
#include <cstdint>

namespace weir {

namespace detail {

/// What a signal is for. A profile counts only those of the user.
enum class SignalKind : std::uint32_t {
  user,      ///< sent by the graph's own code
  failure,   ///< the last thing on an edge whose sender has failed
  turn,      ///< inside a parallel region: the replica numbered `Signal::id` has the next turn
  time,      ///< inside a region of windows: the data's time has come to `Signal::id`
  position,  ///< there too: gives the position of the signal that follows it
};

/// What the runtime adds to a signal.
struct Stamp {
  std::uint32_t origin = 0;  ///< the node that first sent the signal, counted from 1
  SignalKind kind = SignalKind::user;
};

}  // namespace detail

/// A boundary or other control message. It passes every operator at exactly its place.
struct Signal {
  std::uint64_t id = 0;  ///< both members mean whatever the graph's author likes
  double value = 0;
  detail::Stamp stamp{};  ///< the runtime's own: leave it as it is
};

/// How one step of a node went. A step does a bounded amount of work, and never waits.
enum class Step {
  progressed,
  starved,   ///< it had nothing to do
  blocked,   ///< it had something to send, and no room
  finished,  ///< it is not stepped again: its outputs end, and the rest of its input is dropped
};

/// A node's link to its worker. For use during a step, on that thread.
///
/// A worker whose nodes cannot progress sleeps until one of their edges changes. A node that waits
/// for anything else says so in each step that does not progress.
class Context {
 public:
  virtual void wake_when_readable(int descriptor) = 0;
  virtual void wake_when_writable(int descriptor) = 0;
  /// For a sink whose output has a reader: when the other end of a pipe is closed, or twice a
  /// second for `no_descriptor`. This alone does not keep a deadlock from being one.
  virtual void wake_when_closed(int descriptor) = 0;
  static constexpr int no_descriptor = -1;
  virtual void wake_at(std::chrono::steady_clock::time_point time) = 0;
  /// Whether the worker sleeps if no node progresses in this round. A node that polls memory can
  /// put off arranging its wake-up until then, and by asking, it lets the worker spin first.
  virtual bool will_sleep() = 0;

  /// Ends the run in order, as Ctrl-C does: the sources finish, and all they sent drains.
  virtual void stop() = 0;
  /// The same, for a sink whose reader has left. In a graph with several sinks it counts as an
  /// interrupt, since the others' readers had not asked for less.
  virtual void stop_without_reader() = 0;
  /// Whether the run has been stopped, or has failed.
  virtual bool stopping() const = 0;
  /// Whether it was stopped from outside, as by Ctrl-C, so that an input may end too soon.
  virtual bool interrupted() const = 0;
  /// Whether a node has thrown. What it sent before still arrives, but no input will end.
  virtual bool failed() const = 0;

 protected:
  ~Context() = default;
};

}  // namespace weir
