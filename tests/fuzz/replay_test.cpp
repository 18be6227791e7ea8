// Runs the fuzzers' targets without libFuzzer, on their seeds and past findings.
#include <doctest/doctest.h>
#include <glob.h>

#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <vector>

#include "tests/fuzz/targets.hpp"

using weir::fuzz::Target;

namespace {

struct Seed {
  std::string path;
  std::string bytes;
};

std::vector<Seed> seeds_of(const Target& target) {
  const std::string pattern = std::string(WEIR_FUZZ_SEEDS "/").append(target.name) + "/*";
  glob_t found{};
  REQUIRE(::glob(pattern.c_str(), 0, nullptr, &found) == 0);
  std::vector<Seed> seeds;
  for (std::size_t i = 0; i < found.gl_pathc; ++i) {
    std::ifstream file(found.gl_pathv[i], std::ios::binary);
    seeds.push_back({found.gl_pathv[i], {std::istreambuf_iterator<char>(file), {}}});
  }
  ::globfree(&found);
  return seeds;
}

// Overwrites, repeats, drops or cuts off a few bytes.
void damage(std::string& bytes, std::mt19937& random) {
  if (bytes.empty()) return;
  const std::size_t place = random() % bytes.size();
  switch (random() % 4) {
    case 0:
      bytes[place] = static_cast<char>(random());
      break;
    case 1:
      bytes.insert(place, bytes.substr(random() % bytes.size(), 1 + place % 8));
      break;
    case 2:
      bytes.erase(place, 1 + random() % 4);
      break;
    default:
      bytes.resize(place);
  }
}

}  // namespace

TEST_CASE("every seed and finding keeps the properties, whole and with seeded damage") {
  for (const Target& target : weir::fuzz::targets) {
    for (const Seed& seed : seeds_of(target)) {
      CAPTURE(seed.path);
      CHECK_NOTHROW(target.run(seed.bytes));
      for (unsigned round = 0; round < 60; ++round) {
        CAPTURE(round);
        std::mt19937 random(round);
        std::string bytes = seed.bytes;
        for (unsigned i = 0; i <= round % 3; ++i) damage(bytes, random);
        CHECK_NOTHROW(target.run(bytes));
      }
    }
  }
}
