#include "bench/peers/concurrency_kit.hpp"

#include "bench/channel/contests.hpp"

namespace weir::bench {

void enter_concurrency_kit() {
  add_peer("Concurrency Kit", CK_VERSION);
  enter_spinning_peer<CkQueue>("Concurrency Kit");
}

}  // namespace weir::bench
