#include "bench/harness/standings.hpp"

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

using namespace weir::bench;

namespace {

Standings one_round(Distance of_hare, Distance of_tortoise) {
  const std::vector<std::string> names{"hare", "tortoise"};
  const std::vector<std::vector<Repeat>> repeats{{{2e6, {.distance = of_hare}}},
                                                 {{1e6, {.distance = of_tortoise}}}};
  return {"race", "steps", {0, 1}, 1, names, rank(names, repeats, {{Lap{}}, {Lap{}}})};
}

}  // namespace

TEST_CASE("a contender under whom the cores moved in every round has a row that says so") {
  const Standings standings = one_round(Distance::near, Distance::changed);
  const std::string table = standings_table(standings);
  CHECK(table.find("\n  hare      near") != std::string::npos);
  CHECK(table.find("\n  tortoise  no figure") != std::string::npos);
  CHECK(table.find("hare      no figure") == std::string::npos);
  CHECK(nlohmann::json::parse(suite_json("races", {}, {standings}))["without_figure"].dump() ==
        R"([{"contender":"tortoise","contest":"race"}])");
}

TEST_CASE("a contest without a single figure still has a row for each contender") {
  const std::string table = standings_table(one_round(Distance::changed, Distance::changed));
  CHECK(table.find("\n  hare      no figure") != std::string::npos);
  CHECK(table.find("\n  tortoise  no figure") != std::string::npos);
}
