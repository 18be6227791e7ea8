#include "bench/edges/two_ranks.hpp"

#define OMPI_SKIP_MPICXX 1
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "bench/harness/meter.hpp"
#include "runtime/transport/link.hpp"

namespace weir::bench {
namespace {

enum Tag { order_tag, batch_tag };

// Which contender, and how much work; none means that the contests are over.
using Order = std::array<std::uint64_t, 2>;

void give(Order order) { MPI_Send(order.data(), 2, MPI_UINT64_T, 1, order_tag, MPI_COMM_WORLD); }

// Sleeps between looks, or rank 1 would take a CPU from the contenders that do not use it.
Order await_order() {
  Order order{};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(order.data(), 2, MPI_UINT64_T, 0, order_tag, MPI_COMM_WORLD, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(4));
  }
  return order;
}

// Or the other rank would count as another program, and every round would be set aside.
void introduce_to_the_meter() {
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  const int own = ::getpid();
  std::array<int, 2> processes{own, own};
  MPI_Allgather(&own, 1, MPI_INT, processes.data(), 1, MPI_INT, host);
  MPI_Comm_free(&host);
  for (const int process : processes) {
    if (process != own) count_as_helper(process);
  }
}

}  // namespace

bool TwoRanks::launched() { return std::getenv("PMIX_RANK") != nullptr; }

TwoRanks::TwoRanks() {
  int level = 0, size = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size == 2) {
    introduce_to_the_meter();
    return;
  }
  if (rank_ == 0) std::fputs("bench_edges: start it with mpirun -np 2 --bind-to none\n", stderr);
  MPI_Finalize();
  std::exit(rank_ == 0 ? 2 : 0);
}

TwoRanks::~TwoRanks() {
  if (!sends()) give({});
  MPI_Finalize();
}

Contender TwoRanks::on_both(const Contender& contender) {
  contenders_.push_back(contender);
  return {contender.name,
          [index = contenders_.size() - 1, run = contender.run](std::uint64_t work) {
            give({index, work});
            MPI_Barrier(MPI_COMM_WORLD);
            return run(work);
          }};
}

void TwoRanks::serve() {
  for (Order order = await_order(); order[1] != 0; order = await_order()) {
    MPI_Barrier(MPI_COMM_WORLD);
    contenders_.at(order[0]).run(order[1]);
  }
}

void TwoRanks::stream(std::size_t bytes, std::size_t window, const OnBatch& on_batch) const {
  using detail::batch_bytes;
  std::vector<std::byte> buffers(window * batch_bytes);
  std::vector<MPI_Request> requests(window, MPI_REQUEST_NULL);
  const std::size_t batches = (bytes + batch_bytes - 1) / batch_bytes;
  const auto batch = [&](std::size_t index) {
    return std::span(buffers).subspan(index % window * batch_bytes,
                                      std::min(batch_bytes, bytes - index * batch_bytes));
  };
  for (std::size_t next = 0; next < batches + window; ++next) {
    MPI_Request& request = requests[next % window];
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (!sends() && next >= window) on_batch(batch(next - window));
    if (next >= batches) continue;
    const std::span<std::byte> slots = batch(next);
    const auto size = static_cast<int>(slots.size());
    if (sends()) {
      on_batch(slots);
      MPI_Isend(slots.data(), size, MPI_BYTE, 0, batch_tag, MPI_COMM_WORLD, &request);
    } else {
      MPI_Irecv(slots.data(), size, MPI_BYTE, 1, batch_tag, MPI_COMM_WORLD, &request);
    }
  }
}

}  // namespace weir::bench
