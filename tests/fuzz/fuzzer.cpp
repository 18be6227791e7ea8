// The entry point for libFuzzer. WEIR_FUZZ_TARGET names the target; scripts/fuzz sets it.
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "tests/fuzz/targets.hpp"

namespace {

weir::fuzz::Target chosen_target() {
  const char* name = std::getenv("WEIR_FUZZ_TARGET");
  for (const weir::fuzz::Target& target : weir::fuzz::targets) {
    if (name != nullptr && target.name == name) return target;
  }
  std::fputs("WEIR_FUZZ_TARGET must name a folder of tests/fuzz/seeds\n", stderr);
  std::_Exit(2);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const weir::fuzz::Target target = chosen_target();
  target.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
