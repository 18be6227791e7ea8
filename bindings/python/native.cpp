// weir._native: the ends of bindings/end.hpp under Python's rules for threads, Ctrl-C and memory.
// Types are checked and converted in the package around it.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <exception>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "bindings/end.hpp"

namespace weir::bindings {
namespace {

namespace py = pybind11;

/// How long Ctrl-C, or a `close` from another thread, may go unnoticed.
constexpr std::chrono::milliseconds time_between_checks{50};
/// Other threads run during a copy of this many bytes or more.
constexpr std::size_t long_copy = 1 << 20;

py::object package_class(const char* name) { return py::module_::import("weir").attr(name); }

[[noreturn]] void raise_error(const py::object& error) {
  PyErr_SetObject(py::type::of(error).ptr(), error.ptr());
  throw py::error_already_set();
}

// Python before 3.14 ends a daemon thread that asks for the GIL during shutdown, by unwinding it.
// That aborts in `py::gil_scoped_release`, so the thread is parked here instead, as in 3.14.
template <class Call>
void without_gil(Call call) {
  std::exception_ptr error;
  PyThreadState* const thread = PyEval_SaveThread();
  try {
    call();
  } catch (const std::exception&) {
    error = std::current_exception();
  }
  try {
    PyEval_RestoreThread(thread);
  } catch (...) {
    for (;;) ::pause();
  }
  if (error) std::rethrow_exception(error);
}

// The GIL guards every member. `end_` is used without it only during a `Turn`.
//
// One that is dropped unclosed has failed. A traceback keeps the locals of a function that raised,
// so by the time that they go, nothing can tell whether an exception was the cause.
template <class Interface>
class PythonEnd {
  static constexpr bool is_sender = std::is_same_v<Interface, SendingEnd>;

 public:
  PythonEnd(std::unique_ptr<Interface> end, py::dtype dtype)
      : end_(std::move(end)), dtype_(std::move(dtype)) {
    // Views own the mapping and not the end, so `close` frees the name however long they live.
    using Home = std::shared_ptr<detail::Home>;
    const py::capsule owner(new Home(end_->home()),
                            [](void* home) { delete static_cast<Home*>(home); });
    memory_ = py::array(py::dtype("u1"), {0}, {1}, end_->home()->words, owner);
    if (!is_sender) memory_.attr("setflags")(py::arg("write") = false);
  }

  /// Takes effect once a call that waits has failed, or a borrowed part has been given back.
  void close(bool has_failed) {
    if (!std::exchange(is_closed_, true)) has_failed_ = has_failed;
    destroy_if_due();
  }

  bool closed() const { return is_closed_; }

  /// While another thread waits, they are as old as its last check.
  Counts counts() const { return end_ && !is_busy_ ? end_->counts() : counts_; }

  bool connected() const {
    if (is_closed_) return false;
    if (!is_busy_) return end_->connected();
    const detail::Home& home = *end_->home();
    return is_sender ? home.count_receivers() != 0
                     : detail::state::is_attached(home.words->edge.sender.state.load());
  }

  int fileno() {
    if (descriptor_ < 0 || is_closed_) {
      const Turn turn(*this);
      descriptor_ = end_->descriptor();
    }
    return descriptor_;
  }

 protected:
  // Lasts for a call, and keeps other threads and signal handlers out.
  class Turn {
   public:
    explicit Turn(PythonEnd& owner) : owner_(owner) {
      owner.check_open();
      if (std::exchange(owner.is_busy_, true)) {
        throw std::runtime_error(owner.subject_ + "this end is in use by another thread");
      }
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      owner_.is_busy_ = false;
      owner_.destroy_if_due();
    }

   private:
    PythonEnd& owner_;
  };

  /// Repeats `attempt(deadline)` until it succeeds or fails, or the time is up. An attempt that
  /// `is_quick` is first made with the GIL, which can take long to get back.
  template <class Attempt>
  Outcome keep_trying(double timeout, bool is_quick, Attempt attempt) {
    if (std::isnan(timeout)) throw std::invalid_argument("the timeout is not a number");
    const Deadline deadline = deadline_after(timeout);
    Outcome outcome = is_quick ? attempt(detail::at_once) : Outcome::timeout;
    for (bool is_late = is_quick && deadline == detail::at_once;
         outcome == Outcome::timeout && !is_late;) {
      const Deadline until = std::min(deadline, detail::Clock::now() + time_between_checks);
      counts_ = end_->counts();
      without_gil([&] { outcome = attempt(until); });
      if (outcome != Outcome::timeout) break;
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      check_open();
      is_late = until == deadline;
    }
    return outcome;
  }

  void check(Outcome outcome, std::size_t sent = 0) const {
    if (outcome == Outcome::ok) return;
    const std::string message = subject_ + end_->cause();
    if (outcome == Outcome::invalid) throw std::invalid_argument(message);
    const py::object error = package_class(outcome == Outcome::timeout  ? "Timeout"
                                           : outcome == Outcome::closed ? "Closed"
                                                                        : "PeerDied")(message);
    error.attr("sent") = sent;
    raise_error(error);
  }

  py::array view(const std::byte* items, std::size_t count) const {
    return {dtype_, {count}, {end_->item_size()}, items, memory_};
  }

  void destroy_if_due() noexcept {
    if (!is_closed_ || is_busy_ || is_lending_ || !end_) return;
    end_->close(has_failed_);
    counts_ = end_->counts();
    end_.reset();
    memory_ = py::object();
  }

  std::unique_ptr<Interface> end_;
  py::dtype dtype_;
  std::string subject_ = end_->subject();
  bool is_lending_ = false;

 private:
  void check_open() const {
    if (is_closed_) raise_error(package_class("Closed")(subject_ + "this end is closed"));
  }

  py::object memory_;  // the base of every view, which inherits its flags
  Counts counts_ = end_->counts();
  int descriptor_ = -1;
  bool is_busy_ = false;
  bool is_closed_ = false;
  bool has_failed_ = false;
};

class PythonSender : public PythonEnd<SendingEnd> {
 public:
  PythonSender(const Description& channel, const py::dtype& dtype, const py::object& /*unused*/)
      : PythonEnd(open_sending_end(channel), dtype) {}

  /// `items` is contiguous, and has the channel's type.
  void send(const py::array& items, double timeout) {
    const Turn turn(*this);
    const auto bytes = static_cast<std::size_t>(items.nbytes());
    std::span rest(static_cast<const std::byte*>(items.data()), bytes);
    const Outcome outcome = keep_trying(timeout, bytes < long_copy,
                                        [&](Deadline until) { return end_->send(rest, until); });
    check(outcome, (bytes - rest.size()) / end_->item_size());
  }

  py::array reserve(std::size_t count, double timeout) {
    const Turn turn(*this);
    std::byte* slots = nullptr;
    check(keep_trying(timeout, true,
                      [&](Deadline until) { return end_->reserve(count, until, slots); }));
    return view(slots, count);
  }

  void commit(std::size_t count) {
    const Turn turn(*this);
    check(end_->commit(count));
  }

  /// `value` is contiguous, and holds one signal.
  void signal(const py::array& value, double timeout) {
    const Turn turn(*this);
    const auto* bytes = static_cast<const std::byte*>(value.data());
    check(keep_trying(timeout, true, [&](Deadline until) { return end_->signal(bytes, until); }));
  }

  void wait_for_receivers(std::size_t count, double timeout) {
    const Turn turn(*this);
    check(keep_trying(timeout, true,
                      [&](Deadline until) { return end_->wait_for_receivers(count, until); }));
  }
};

// A part is taken only once its Python object has been made, so an error on the way loses nothing.
class PythonReader : public PythonEnd<ReadingEnd> {
 public:
  PythonReader(const Description& channel, const py::dtype& dtype, py::object make_signal)
      : PythonEnd(open_reading_end(channel), dtype),
        make_signal_(std::move(make_signal)),
        signal_size_(channel.signal.slot.size),
        is_tap_(channel.kind == Kind::tap) {}

  py::object receive(std::size_t count, double timeout) {
    const Turn turn(*this);
    py::object part = lend(count, timeout, false);
    end_->take();
    return part;
  }

  py::object borrow(std::size_t count, double timeout) {
    const Turn turn(*this);
    // A tap's memory goes with its end, so no view of that could outlive it.
    py::object part = lend(count, timeout, !is_tap_);
    is_lending_ = true;
    return part;
  }

  void give_back(bool is_taken) {
    is_lending_ = false;
    is_taken ? end_->take() : end_->put_back();
    destroy_if_due();
  }

 private:
  py::object lend(std::size_t count, double timeout, bool in_place) {
    if (is_lending_) throw std::runtime_error(subject_ + "a part of it is still borrowed");
    Part part;
    check(
        keep_trying(timeout, true, [&](Deadline until) { return end_->lend(count, until, part); }));
    try {
      return object_of(part, in_place);
    } catch (const std::exception&) {
      end_->put_back();
      throw;
    }
  }

  py::object object_of(const Part& part, bool in_place) {
    const auto* const bytes = reinterpret_cast<const char*>(part.data);
    if (part.is == Part::Is::gap) return package_class("Gap")(part.gap.items, part.gap.signals);
    if (part.is == Part::Is::signal) return make_signal_(py::bytes(bytes, signal_size_));
    if (part.is == Part::Is::items) return in_place ? view(part.data, part.count) : copy_of(part);
    if (in_place) return view(part.data, part.count).attr("data");
    return py::bytes(bytes, part.count);
  }

  py::array copy_of(const Part& part) {
    const std::size_t size = part.count * end_->item_size();
    if (size > warm_size_) keep_heap_warm(size);
    py::array items(dtype_, {part.count}, {end_->item_size()});
    const auto copy = [&, to = items.mutable_data()] { std::memcpy(to, part.data, size); };
    size < long_copy ? copy() : without_gil(copy);
    return items;
  }

  // glibc keeps freed memory up to twice the largest block that was ever freed, if that had under
  // 32 MiB. Two parts in turn just exceed that, and would each take page faults, which more than
  // halves the speed of `receive` in python_bench.py. So a larger block is freed first, untouched.
  void keep_heap_warm(std::size_t size) {
    warm_size_ = 2 * size;
    const py::array block(py::dtype("u1"), {std::min<std::size_t>(4 * size, 31 << 20)}, {1});
  }

  py::object make_signal_;
  std::size_t warm_size_ = 32 << 10;
  std::size_t signal_size_;
  bool is_tap_;
};

// The context manager of `borrow`. In Python, Ctrl-C could come between the loan and its block.
class Borrowing {
 public:
  Borrowing(py::object reader, std::size_t count, double timeout)
      : owner_(std::move(reader)),
        reader_(&owner_.cast<PythonReader&>()),
        count_(count),
        timeout_(timeout) {}

  py::object enter() {
    py::object part = reader_->borrow(count_, timeout_);
    has_part_ = true;
    return part;
  }

  void exit(py::handle error_type, py::handle /*error*/, py::handle /*traceback*/) {
    if (std::exchange(has_part_, false)) reader_->give_back(error_type.is_none());
  }

 private:
  py::object owner_;
  PythonReader* reader_;
  std::size_t count_;
  double timeout_;
  bool has_part_ = false;
};

Type type_from(const py::tuple& type) {
  return {{type[0].cast<std::size_t>(), type[1].cast<std::size_t>()}, type[2].cast<std::string>()};
}

template <class Class>
py::class_<Class> define_end(py::module_& module, const char* class_name) {
  const auto open = [](const std::string& name, Kind kind, const py::dtype& dtype,
                       const py::tuple& types, const py::object& make_signal, std::size_t capacity,
                       std::size_t signal_capacity, const std::string& schema,
                       const std::string& id, bool any_capacity, bool resident, bool spin,
                       unsigned permissions) {
    Description channel{.name = name,
                        .kind = kind,
                        .has_messages = types.empty(),
                        .options = {.capacity = capacity,
                                    .wait = spin ? Wait::spin : Wait::sleep,
                                    .schema = schema,
                                    .resident = resident,
                                    .any_capacity = any_capacity,
                                    .id = id},
                        .permissions = permissions};
    if (signal_capacity != 0) channel.options.signal_capacity = signal_capacity;
    if (!types.empty()) channel.item = type_from(types[0]);
    if (types.size() > 1) channel.signal = type_from(types[1]);
    return std::make_unique<Class>(channel, dtype, make_signal);
  };
  return py::class_<Class>(module, class_name)
      .def(py::init(open))
      .def("close", &Class::close)
      .def("closed", &Class::closed)
      .def("capacity", [](const Class& end) { return end.counts().capacity; })
      .def("size", [](const Class& end) { return end.counts().size; })
      .def("position", [](const Class& end) { return end.counts().position; })
      .def("signal_position", [](const Class& end) { return end.counts().signal_position; })
      .def("connected", &Class::connected)
      .def("fileno", &Class::fileno);
}

void translate(std::exception_ptr thrown) {  // NOLINT(performance-*): pybind11's signature
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const ChannelError& error) {
    // A schema from another language need not be UTF-8.
    const py::object text = py::bytes(error.what()).attr("decode")("utf-8", "replace");
    PyErr_SetObject(package_class("ChannelError").ptr(), text.ptr());
  }
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  py::register_local_exception_translator(&translate);
  module.def("remove_channel", &remove_channel, py::arg("name"));
  module.def("unsubscribe", &unsubscribe, py::arg("name"), py::arg("id"));
  py::enum_<Kind>(module, "Kind")
      .value("sender", Kind::sender)
      .value("receiver", Kind::receiver)
      .value("publisher", Kind::publisher)
      .value("subscriber", Kind::subscriber)
      .value("tap", Kind::tap);
  define_end<PythonSender>(module, "Sender")
      .def("send", &PythonSender::send)
      .def("reserve", &PythonSender::reserve)
      .def("commit", &PythonSender::commit)
      .def("signal", &PythonSender::signal)
      .def("wait_for_receivers", &PythonSender::wait_for_receivers);
  py::class_<Borrowing>(module, "Borrowing")
      .def("__enter__", &Borrowing::enter)
      .def("__exit__", &Borrowing::exit);
  define_end<PythonReader>(module, "Reader")
      .def("receive", &PythonReader::receive)
      .def("borrow", [](py::object reader, std::size_t count, double timeout) {
        return Borrowing(std::move(reader), count, timeout);
      });
}

}  // namespace weir::bindings
