#include "runtime/exec/job.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <memory>
#include <thread>

#include "pinning/topology.hpp"
#include "runtime/exec/worker.hpp"
#include "weir/pinning.hpp"

namespace weir::detail {
namespace {

constexpr std::chrono::milliseconds long_step{500};

void run_worker(Job& job, std::size_t index) noexcept {
  try {
    const unsigned cpu = job.plan().workers[index].cpu;
    ::pthread_setname_np(::pthread_self(), fmt::format("weir/{}", cpu).c_str());
    bind_this_thread(cpu);
    Worker(job, index).run();
  } catch (const std::exception& error) {
    job.fail_with_loss(error.what());
  }
}

}  // namespace

Job::Mapping::Mapping(std::size_t bytes, Scope scope) : bytes_(bytes) {
  const int sharing = scope == Scope::processes ? MAP_SHARED : MAP_PRIVATE;
  // The planner has weighed the data rings. Most control rings and bridges are hardly touched.
  const int flags = sharing | MAP_ANONYMOUS | MAP_NORESERVE;
  void* data = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (data == MAP_FAILED)
    throw_system_error(errno, fmt::format("cannot map {} bytes for the rings", bytes));
  data_ = static_cast<std::byte*>(data);
}

Job::Mapping::Mapping(Mapping&& other) noexcept
    : data_(std::exchange(other.data_, nullptr)), bytes_(other.bytes_) {}

Job::Mapping::~Mapping() {
  if (data_ != nullptr) ::munmap(data_, bytes_);
}

std::byte* Job::allocate(std::size_t bytes, std::size_t alignment) {
  std::size_t space = bytes + alignment;
  void* block = mappings_.emplace_back(space, scope_).data();
  return static_cast<std::byte*>(std::align(alignment, bytes, block, space));
}

template <class T>
std::span<T> Job::allocate(std::size_t count) {
  T* objects = reinterpret_cast<T*>(allocate(count * sizeof(T), alignof(T)));
  std::uninitialized_value_construct_n(objects, count);
  return {objects, count};
}

Job::Job(Blueprint graph, Plan plan, Scope scope, bool profiled, bool is_rank)
    : graph_(std::move(graph)),
      plan_(std::move(plan)),
      scope_(scope),
      profiled_(profiled),
      is_rank_(is_rank),
      worker_of_(graph_.nodes.size()),
      state_(allocate<State>(1).data()),
      doorbells_(allocate<Doorbell>(plan_.workers.size())),
      node_counts_(allocate<NodeCounts>(graph_.nodes.size())),
      edge_counts_(allocate<EdgeCounts>(graph_.edges.size())),
      node_status_(allocate<NodeStatus>(graph_.nodes.size())),
      edge_status_(allocate<EdgeStatus>(graph_.edges.size())) {
  for (std::size_t worker = 0; worker < plan_.workers.size(); ++worker) {
    for (const std::size_t node : plan_.workers[worker].nodes) worker_of_[node] = worker;
    open(doorbells_[worker]);
  }
  open(supervisor_bell());
  lay_out_rings();
}

void Job::open(Doorbell& doorbell) {
  doorbell.descriptor = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (doorbell.descriptor < 0) throw_system_error(errno, "cannot make a worker's eventfd");
  descriptors_.emplace_back(doorbell.descriptor);
}

// The rings that one worker reads share a mapping, since a process may have only about 65,000.
void Job::lay_out_rings() {
  struct Block {
    std::size_t bytes = 0;
    std::size_t alignment = line_pair;
    std::byte* data = nullptr;
  };
  std::vector<Block> blocks(plan_.workers.size());
  const auto block_of = [&](std::size_t edge) -> Block& {
    return blocks[worker_of_[graph_.edges[edge].to.value()]];
  };
  std::vector<std::pair<EdgeLayout, std::size_t>> places;
  for (std::size_t edge = 0; edge < graph_.edges.size(); ++edge) {
    const EdgeSpec& spec = graph_.edges[edge];
    const std::size_t capacity = plan_.shape.edges[edge].capacity;
    const ChannelOptions options{.capacity = capacity,
                                 .signal_capacity = std::min(capacity, spec.most_signals),
                                 .threshold = spec.threshold};
    const EdgeLayout layout(options, spec.type->slot, signal_slot<Signal>);
    Block& block = block_of(edge);
    block.alignment = std::max(block.alignment, layout.alignment);
    const std::size_t offset =
        (block.bytes + block.alignment - 1) / block.alignment * block.alignment;
    places.emplace_back(layout, offset);
    block.bytes = offset + layout.bytes + sizeof(EdgeWords);
  }
  for (std::size_t worker = 0; worker < blocks.size(); ++worker) {
    Block& block = blocks[worker];
    block.data = allocate(block.bytes, block.alignment);
    make_local(block.data, block.bytes, plan_.workers[worker].cpu);
  }
  for (const auto& [layout, offset] : places) {
    std::byte* start = block_of(edges_.size()).data + offset;
    EdgeWords* const words = reinterpret_cast<EdgeWords*>(start + layout.bytes);
    edges_.push_back({std::construct_at(words), start, layout});
  }
}

Job::~Job() {
  // Only an edge inside one process carries items with a destructor, and it is that process's.
  for (std::size_t edge = 0; edge < edges_.size(); ++edge) {
    const EdgeSpec& spec = graph_.edges[edge];
    if (plan_.workers[worker_of_[spec.from]].process == process_) {
      spec.type->destroy_leftovers(edges_[edge]);
    }
  }
}

void Job::run(std::size_t process) {
  process_ = process;
  const Clock::time_point start = Clock::now();
  {
    std::vector<std::jthread> threads;
    try {
      for (std::size_t worker = 0; worker < plan_.workers.size(); ++worker) {
        if (plan_.workers[worker].process != process) continue;
        threads.emplace_back([this, worker] {
          run_worker(*this, worker);
          ticker_.worker_has_ended();
        });
      }
    } catch (const std::exception& error) {
      fail_with_loss(fmt::format("cannot start a worker: {}", error.what()));
    }
    ticker_.run(threads.size());
  }
  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  double longest = state_->seconds;
  while (longest < seconds && !state_->seconds.compare_exchange_weak(longest, seconds)) continue;
}

void Job::stop() noexcept {
  if (state_->stopping.exchange(true)) return;
  for (Doorbell& doorbell : doorbells_) doorbell.ring();
}

void Job::fail(const std::string& message) noexcept {
  // Only the first failure is recorded. Every caller sets the flags, because the first may be a
  // process that dies before it gets that far.
  if (!state_->failure_claimed.exchange(true)) {
    message.copy(state_->message.data(), state_->message.size() - 1);
  }
  // `failed` comes first, so that no source takes this for an orderly stop.
  state_->failed = true;
  state_->stopping = true;
  for (Doorbell& doorbell : doorbells_) doorbell.ring();
  supervisor_bell().ring();
}

void Job::fail_with_loss(const std::string& message) noexcept {
  state_->workers_lost = true;
  fail(message);
}

// A thread cannot be ended in the middle of a step, so to give up on it would only lose output. A
// forked process can, but a sink there may be blocked in a write to a slow reader.
bool Job::is_in_awaited_step(std::size_t worker, Clock::time_point now) const noexcept {
  const Doorbell& doorbell = doorbells_[worker];
  const Clock::time_point since = doorbell.between_rounds_at;  // the largest time during a sleep
  if (since == Clock::time_point::max() ? doorbell.is_asleep() : now - since < long_step) {
    return false;
  }
  if (is_rank_ || plan_.workers[worker].process == 0) return true;
  const NodeSpec& node = graph_.nodes[doorbell.node.load(std::memory_order_relaxed)];
  return !node.inputs.empty() && node.outputs.empty();
}

Motion Job::motion() const {
  Motion motion{.failed = failed(), .has_lost_workers = has_lost_workers()};
  for (const EdgeView& edge : edges_) motion.activity += version_of(edge.words());
  const Clock::time_point now = Clock::now();
  for (std::size_t worker = 0; worker < doorbells_.size(); ++worker) {
    const Doorbell& doorbell = doorbells_[worker];
    if (doorbell.ended) continue;
    const std::uint64_t epoch = doorbell.idle_epoch;
    motion.idle_epochs += epoch;
    motion.may_move |= epoch % 2 == 0 || !doorbell.is_asleep();
    const Clock::time_point held_up_since = doorbell.waits_for_reader_since;
    motion.reader_has_stalled |= held_up_since < now - std::chrono::seconds(1);
    motion.is_delivering |= held_up_since != Clock::time_point::max() ||
                            (motion.failed && is_in_awaited_step(worker, now));
  }
  return motion;
}

std::string Job::describe_deadlock() const {
  std::string stuck;
  for (std::size_t edge = 0; edge < edges_.size(); ++edge) {
    const EdgeWords& words = edges_[edge].words();
    if (activity_of(words.sender) == activity_of(words.receiver)) continue;
    stuck += (stuck.empty() ? "; nothing is taken from " : ", ") + plan_.shape.edges[edge].name;
  }
  return "deadlock: no node can progress, and none waits for a descriptor or a time" + stuck;
}

bool Job::has_workers_in(std::size_t process) const noexcept {
  for (std::size_t worker = 0; worker < doorbells_.size(); ++worker) {
    if (plan_.workers[worker].process == process && !doorbells_[worker].ended) return true;
  }
  return false;
}

void Job::abandon(const std::string& message) noexcept {
  state_->abandoned = true;
  fail(message);
}

std::optional<std::string> Job::failure() const {
  return failed() ? std::optional<std::string>(state_->message.data()) : std::nullopt;
}

Counts Job::counts() const {
  return {state_->seconds,
          {node_counts_.begin(), node_counts_.end()},
          {edge_counts_.begin(), edge_counts_.end()}};
}

}  // namespace weir::detail
