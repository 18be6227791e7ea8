// Minimises the sum of squared loads plus the cut traffic. Local search improves two first guesses,
// one that is good at balance and one that is good at cuts, and the cheaper result wins.
#include "runtime/plan/partition.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace weir::detail {
namespace {

constexpr std::size_t nowhere = std::numeric_limits<std::size_t>::max();
constexpr double negligible = 1e-12;
constexpr int most_passes = 16;
constexpr std::size_t most_swapped = 48;  // trying every pair is quadratic

class Layout {
 public:
  explicit Layout(const Partition& problem)
      : problem_(&problem),
        neighbours_(problem.pieces.size()),
        bin_of_(problem.pieces.size(), nowhere),
        fills_(problem.bins.size()) {
    double load = negligible, capacity = 0, traffic = negligible;
    for (const auto& piece : problem.pieces) load += piece.load;
    for (const auto& bin : problem.bins) capacity += bin.capacity;
    for (const auto& link : problem.links) traffic += link.traffic;
    load_cost_ = capacity / (load * load);
    for (const auto& link : problem.links) {
      if (link.from == link.to) continue;
      const double saving = problem.cut_cost * link.traffic / traffic;
      neighbours_[link.from].emplace_back(link.to, saving);
      neighbours_[link.to].emplace_back(link.from, saving);
    }
  }

  double cost() const { return cost_; }
  const std::vector<std::size_t>& bins() const { return bin_of_; }

  void move(std::size_t piece, std::size_t bin) {
    const Partition::Piece& weight = problem_->pieces[piece];
    if (const std::size_t old = std::exchange(bin_of_[piece], nowhere); old != nowhere) {
      fills_[old].load -= weight.load;
      fills_[old].bytes -= weight.bytes;
      --fills_[old].pieces;
      cost_ -= load_cost(piece, old) - saving(piece, old);
    }
    if (bin == nowhere) return;
    cost_ += load_cost(piece, bin) - saving(piece, bin);
    fills_[bin].load += weight.load;
    fills_[bin].bytes += weight.bytes;
    ++fills_[bin].pieces;
    bin_of_[piece] = bin;
  }

  // Each replica goes to the bin that has fewest of its region for its capacity.
  void spread(const std::vector<std::size_t>& replicas) {
    std::vector<double> held(fills_.size());
    const auto key = [&](std::size_t bin) {
      const double capacity = problem_->bins[bin].capacity;
      return std::tuple(held[bin] / capacity, fills_[bin].load / capacity, -capacity, bin);
    };
    for (const std::size_t piece : replicas) {
      if (bin_of_[piece] != nowhere) ++held[bin_of_[piece]];
    }
    std::set<decltype(key(0))> queue;
    for (std::size_t bin = 0; bin < fills_.size(); ++bin) queue.insert(key(bin));
    for (const std::size_t piece : replicas) {
      while (bin_of_[piece] == nowhere && !queue.empty()) {
        const std::size_t bin = std::get<3>(queue.extract(queue.begin()).value());
        if (!fits(piece, bin)) continue;
        move(piece, bin);
        ++held[bin];
        queue.insert(key(bin));
      }
      if (bin_of_[piece] == nowhere) move_to_cheapest(piece);
    }
  }

  void add_heaviest_first(std::vector<std::size_t> pieces) {
    std::stable_sort(pieces.begin(), pieces.end(), [&](std::size_t a, std::size_t b) {
      return problem_->pieces[a].load > problem_->pieces[b].load;
    });
    for (const std::size_t piece : pieces) move_to_cheapest(piece);
  }

  // Fills one bin after the other to its share of the load.
  void add_in_runs(const std::vector<std::size_t>& pieces) {
    double load = 0, capacity = 0;
    for (const auto& piece : problem_->pieces) load += piece.load;
    for (const auto& bin : problem_->bins) capacity += bin.capacity;
    std::size_t bin = 0;
    for (const std::size_t piece : pieces) {
      const double half = problem_->pieces[piece].load / 2;
      while (bin + 1 < fills_.size() && fills_[bin].pieces > 0 &&
             fills_[bin].load + half > load * problem_->bins[bin].capacity / capacity) {
        ++bin;
      }
      fits(piece, bin) ? move(piece, bin) : move_to_cheapest(piece);
    }
  }

  void fill_empty_bins(std::vector<std::size_t> candidates) {
    for (std::size_t bin = 0; bin < fills_.size(); ++bin) {
      if (fills_[bin].pieces > 0) continue;
      std::erase_if(candidates, [&](std::size_t piece) { return alone(piece); });
      std::optional<std::tuple<bool, bool, double, std::size_t>> best;
      for (const std::size_t piece : candidates) {
        if (!fits(piece, bin)) continue;
        const std::size_t old = bin_of_[piece];
        move(piece, bin);
        const std::tuple offer(problem_->pieces[piece].home.has_value(),
                               problem_->pieces[piece].region.has_value(), cost_, piece);
        move(piece, old);
        if (!best || offer < *best) best = offer;
      }
      if (best) move(std::get<3>(*best), bin);
    }
  }

  void improve(const std::vector<std::size_t>& pieces) {
    for (int pass = 0; pass < most_passes; ++pass) {
      const double before = cost_;
      for (const std::size_t piece : pieces) {
        if (!alone(piece)) move_to_cheapest(piece);
      }
      if (pieces.size() <= most_swapped) {
        for (std::size_t a = 0; a < pieces.size(); ++a) {
          for (std::size_t b = 0; b < a; ++b) swap_if_cheaper(pieces[a], pieces[b]);
        }
      }
      if (cost_ > before - negligible) return;
    }
  }

 private:
  struct Fill {
    double load = 0;
    double bytes = 0;
    std::size_t pieces = 0;
  };

  bool alone(std::size_t piece) const { return fills_[bin_of_[piece]].pieces == 1; }

  // These four are about a piece that is not in `bin`.
  bool has_room(std::size_t piece, std::size_t bin) const {
    return fills_[bin].bytes + problem_->pieces[piece].bytes <= problem_->bins[bin].bytes;
  }

  bool fits(std::size_t piece, std::size_t bin) const {
    return has_room(piece, bin) && problem_->admits(piece, bin);
  }

  double load_cost(std::size_t piece, std::size_t bin) const {
    const double load = problem_->pieces[piece].load;
    return load_cost_ * load * (2 * fills_[bin].load + load) / problem_->bins[bin].capacity;
  }

  double saving(std::size_t piece, std::size_t bin) const {
    double sum = 0;
    for (const auto& [other, amount] : neighbours_[piece])
      sum += bin_of_[other] == bin ? amount : 0;
    return sum;
  }

  void move_to_cheapest(std::size_t piece) {
    const std::size_t old = bin_of_[piece];
    move(piece, nowhere);
    std::vector<double> savings(fills_.size());
    for (const auto& [other, amount] : neighbours_[piece]) {
      if (bin_of_[other] != nowhere) savings[bin_of_[other]] += amount;
    }
    if (old != nowhere) savings[old] += negligible;

    std::optional<std::tuple<bool, double, std::size_t>> best;
    for (std::size_t bin = 0; bin < fills_.size(); ++bin) {
      if (!problem_->admits(piece, bin)) continue;
      // Where nothing has room, the most memory comes closest.
      const bool full = !has_room(piece, bin);
      const double price = full ? fills_[bin].bytes - problem_->bins[bin].bytes
                                : load_cost(piece, bin) - savings[bin];
      if (const std::tuple offer(full, price, bin); !best || offer < *best) best = offer;
    }
    move(piece, std::get<2>(best.value()));
  }

  void swap_if_cheaper(std::size_t a, std::size_t b) {
    const std::size_t bin_a = bin_of_[a], bin_b = bin_of_[b];
    if (bin_a == bin_b) return;
    const double before = cost_;
    move(a, nowhere);
    move(b, nowhere);
    const bool possible = fits(a, bin_b) && fits(b, bin_a);
    move(a, bin_b);
    move(b, bin_a);
    if (possible && cost_ < before - negligible) return;
    move(a, bin_a);
    move(b, bin_b);
  }

  const Partition* problem_;
  std::vector<std::vector<std::pair<std::size_t, double>>> neighbours_;  // and what sharing saves
  std::vector<std::size_t> bin_of_;
  std::vector<Fill> fills_;
  double load_cost_ = 0;
  double cost_ = 0;
};

}  // namespace

std::vector<std::size_t> Partition::solve() const {
  Layout in_runs(*this);
  std::vector<std::size_t> free, movable;
  std::map<std::size_t, std::vector<std::size_t>> regions;
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    const Piece& piece = pieces[index];
    if (piece.home) in_runs.move(index, *piece.home);
    if (piece.region) regions[*piece.region].push_back(index);
    if (!piece.home && !piece.region) free.push_back(index);
    if (!piece.home || piece.may_leave) movable.push_back(index);
  }
  for (const auto& [region, replicas] : regions) in_runs.spread(replicas);

  Layout balanced = in_runs;
  in_runs.add_in_runs(free);
  balanced.add_heaviest_first(free);
  for (Layout* layout : {&in_runs, &balanced}) {
    layout->fill_empty_bins(movable);
    layout->improve(free);
  }
  return (balanced.cost() < in_runs.cost() - negligible ? balanced : in_runs).bins();
}

}  // namespace weir::detail
