// Divides linked pieces of work among bins: groups of nodes among processes, and then the nodes of
// one process among its workers.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

namespace weir::detail {

struct Partition {
  struct Piece {
    double load = 0;
    double bytes = 0;                     ///< of ring memory that it brings along
    std::optional<std::size_t> home{};    ///< the bin that it must be in
    bool may_leave = false;               ///< its home, for a bin that would stay empty
    std::optional<std::size_t> region{};  ///< pieces of one region are spread by capacity
  };

  struct Link {
    std::size_t from = 0;
    std::size_t to = 0;
    double traffic = 0;
  };

  struct Bin {
    double capacity = 1;
    double bytes = std::numeric_limits<double>::infinity();  ///< kept to where that is possible
  };

  std::vector<Piece> pieces;  ///< each after those that feed it
  std::vector<Link> links;
  std::vector<Bin> bins;
  /// What cutting all traffic costs, where perfectly balanced load costs 1.
  double cut_cost = 0;
  /// Where a piece may go. Each must have a bin.
  std::function<bool(std::size_t piece, std::size_t bin)> admits = [](auto, auto) { return true; };

  /// The bin of each piece. No bin stays empty while another could give up a piece. The same
  /// problem always has the same answer, which the ranks of a job rely on.
  std::vector<std::size_t> solve() const;
};

}  // namespace weir::detail
