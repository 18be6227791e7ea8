#include <stdexcept>

#include "runtime/transport/mpi_world.hpp"

namespace weir::detail {

std::unique_ptr<World> World::join() {
  throw std::runtime_error(
      "--mpi: this weir was built without MPI; install libopenmpi-dev and build it again");
}

}  // namespace weir::detail
