#include "tests/runtime/exec/random_graph.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <optional>
#include <random>
#include <stdexcept>
#include <thread>
#include <vector>

#include "weir/windows.hpp"

namespace weir::test {
namespace {

using weir::operator|;

struct Datum {
  int time = 0;
  unsigned value = 0;

  auto operator<=>(const Datum&) const = default;  // NOLINT(modernize-use-nullptr): has no 0
};

/// A whole stream. An empty entry is a signal; they are numbered from 0, and come from one source.
using Model = std::vector<std::optional<Datum>>;

unsigned key_of(const Datum& item) { return item.value % 5; }

struct Replay {
  using Output = Datum;

  Step produce(Context& /*context*/, auto& emit) {
    if (next == model.size()) return Step::finished;
    const std::optional<Datum> item = model[next++];
    item ? emit(*item) : emit.signal({.id = signals++});
    return Step::progressed;
  }

  Model model;
  std::size_t next = 0;
  std::size_t signals = 0;
};

/// Every operator that makes some items of each, as one type that is quick to compile.
struct Change {
  using Output = Datum;

  void on_item(Datum item, auto& emit) {
    for (const Datum& made : function(item)) emit(made);
  }

  std::function<std::vector<Datum>(Datum)> function;
};

/// Drops everything at `most` 0, and otherwise makes up to `most` items of each.
Change multiply(unsigned most) {
  return {[most](Datum item) {
    std::vector<Datum> made(item.value % (most + 1));
    for (Datum& each : made) each = {item.time, item.value = item.value * 31 + 7};
    return made;
  }};
}

Change total_by_key() {
  return {[totals = std::map<unsigned, unsigned>()](Datum item) mutable {
    return std::vector{Datum{item.time, totals[key_of(item)] += item.value}};
  }};
}

/// A lane that waits at a signal lets later times pass it.
Change never_late() {
  return {[latest = 0](Datum item) mutable {
    return std::vector{Datum{latest = std::max(latest, item.time), item.value}};
  }};
}

Change pause_every(std::size_t period) {
  return {[period, seen = std::size_t{0}](Datum item) mutable {
    if (++seen % period == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return std::vector{item};
  }};
}

auto windows_by_key(int size) {
  const auto fold = [](Datum& sum, const Datum& item) {
    sum = {item.time, sum.value * 3 + item.value};
  };
  return aggregate(TimeWindow{&Datum::time, size}, key_of, Datum{}, fold) |
         map([](const Keyed<unsigned, Datum>& sum) { return sum.value; });
}

/// Throws at an item, or at the end if there are not that many.
struct Fail {
  using Output = Datum;

  void on_item(Datum item, auto& emit) { left-- != 0 ? emit(item) : on_end(emit); }
  [[noreturn]] static void on_end(auto& /*emit*/) { throw std::runtime_error(planted_failure); }

  std::size_t left;
};

struct Check {
  using Output = void;

  void on_item(Datum item, auto& /*emit*/) { expect(item); }

  void on_signal(const Signal& signal, auto& /*emit*/) {
    if (signal.id != signals++) report("a signal is out of order");
    expect(std::nullopt);
  }

  void on_end(auto& /*emit*/) const { report(next == model.size() ? "whole" : "cut short"); }

  // After a merge by arrival, the items between two signals may come in any order.
  void expect(const std::optional<Datum>& entry) {
    if (is_wrong) return;
    const auto first = model.begin() + static_cast<std::ptrdiff_t>(next);
    auto found = first;
    while (any_order && found != model.end() && *found && entry && *found != entry) ++found;
    is_wrong = found == model.end() || *found != entry;
    if (is_wrong) return report("entry " + std::to_string(next) + " is wrong");
    std::iter_swap(first, found);
    ++next;
  }

  Model model;
  bool any_order;
  std::function<void(const std::string&)> report;
  std::size_t next = 0;
  std::size_t signals = 0;
  bool is_wrong = false;
};

struct Flow {
  Stream<Datum> stream;
  Model model;
  bool has_signals;  // it lies behind the source that makes them
};

struct AppendTo {
  void operator()(Datum item) const { model.emplace_back(item); }
  void signal(const Signal& /*signal*/) const { model.emplace_back(); }

  Model& model;
};

template <class Op>
Model applied(const Model& input, Op op) {
  auto bound = detail::bind<Datum>(std::move(op));
  Model output;
  AppendTo emit{output};
  for (std::optional<Datum> entry : input) {
    entry ? bound.on_item(Datum(*entry), emit) : emit.signal({});
  }
  detail::call_on_end(bound, emit);
  return output;
}

/// Calls `visit(way, entry)` in the order of a merge by time.
template <class Visit>
void in_time_order(const std::vector<Flow>& flows, Visit visit) {
  for (std::vector<std::size_t> next(flows.size());;) {
    std::optional<std::size_t> earliest;
    std::vector<std::size_t> at_signal;
    bool is_aligned = true;
    const auto head = [&](std::size_t way) { return flows[way].model[next[way]]; };
    for (std::size_t way = 0; way < flows.size(); ++way) {
      if (next[way] == flows[way].model.size()) continue;
      if (!head(way)) {
        at_signal.push_back(way);
        continue;
      }
      is_aligned &= !flows[way].has_signals;
      if (!earliest || head(way).value().time < head(*earliest).value().time) earliest = way;
    }
    if (is_aligned && !at_signal.empty()) {
      for (const std::size_t way : at_signal) ++next[way];
      visit(0, std::optional<Datum>());
    } else if (earliest) {
      visit(*earliest, head(*earliest));
      ++next[*earliest];
    } else {
      return;
    }
  }
}

Datum paired(const Datum& left, const Datum& right) {
  return {std::max(left.time, right.time), left.value * 7 + right.value};
}

class Grower {
 public:
  Grower(const RandomGraph& recipe, Graph& graph)
      : recipe_(recipe), graph_(graph), random_(recipe.seed), is_long_(below(6) == 0) {}

  void grow() {
    for (std::size_t sources = 1 + below(3); open_.size() < sources;) add_source();
    const std::size_t steps = 2 + below(12), failing_step = below(2 * steps);
    for (std::size_t step = 0; step < steps; ++step) {
      if (recipe_.fails && step == failing_step) open_.push_back(failing(pick()));
      if (const std::size_t choice = below(8); choice < 3) {
        for (const Flow& way : fan_out(pick(), 2 + below(2), below(3) != 0))
          open_.push_back(stage(way));
      } else if (choice < 6 && open_.size() > 1) {
        const std::vector<Flow> two{pick(), pick()};
        open_.push_back(choice == 3 ? join(two) : merge(two, false));
      } else {
        open_.push_back(stage(pick()));
      }
    }
    std::vector<Flow> last = fan_out(merge(open_, false), sinks_of_random_graph, true);
    if (recipe_.fails && failing_step >= steps) last[0] = failing(stage(last[0]));
    for (const Flow& flow : last) add_sink(flow);
  }

 private:
  static constexpr std::size_t longest_model = 4000;

  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::string name() { return 'g' + std::to_string(recipe_.seed) + 'n' + std::to_string(names_++); }

  Stream<Datum> sized(const Flow& flow) {
    return flow.stream.buffer(is_long_ ? 16 + below(50) : below(2) == 0 ? 1 : 1 + below(9));
  }

  Flow pick() {
    std::swap(open_[below(open_.size())], open_.back());
    Flow flow = std::move(open_.back());
    open_.pop_back();
    return flow;
  }

  // A long one has more items than a merge sets aside unasked.
  void add_source() {
    const bool has_signals = open_.empty();
    Model model(is_long_ ? 1500 + below(1500) : below(150));
    int time = 0;
    for (std::optional<Datum>& entry : model) {
      time += static_cast<int>(below(2));
      if (!has_signals || below(is_long_ ? 2000 : 20) != 0)
        entry = Datum{time, static_cast<unsigned>(random_())};
    }
    open_.push_back({graph_.from(name(), Replay{model}), model, has_signals});
  }

  void add_sink(const Flow& flow) {
    const bool by_arrival = below(3) == 0;
    std::vector<Flow> ways = by_arrival ? fan_out(flow, 2, below(2) == 0) : std::vector{flow};
    for (Flow& way : ways) way = stage(way);
    const Flow whole = by_arrival ? merge(ways, true) : ways[0];
    sized(whole).then(name(), Check{whole.model, by_arrival, recipe_.report});
  }

  Flow changed(const Flow& flow, const Change& change) {
    return {sized(flow).then(name(), change), applied(flow.model, change), flow.has_signals};
  }

  Flow failing(const Flow& flow) {
    return {sized(flow).then(name(), Fail{below(flow.model.size() + 1)}), flow.model,
            flow.has_signals};
  }

  Flow stage(const Flow& flow) {
    const bool drops_all = below(is_long_ ? 3 : 8) == 0 || flow.model.size() > longest_model;
    const Change some = multiply(drops_all ? 0 : static_cast<unsigned>(2 + below(2)));
    switch (below(6)) {
      case 0:
        return {sized(flow).parallel(name(), some), applied(flow.model, some), flow.has_signals};
      case 1:
        return {sized(flow).parallel(name(), key_of, total_by_key()),
                applied(flow.model, total_by_key()), flow.has_signals};
      case 2: {
        const Flow in = changed(flow, never_late());
        const auto windows = windows_by_key(static_cast<int>(1 + below(is_long_ ? 2000 : 20)));
        return {below(2) == 0 ? sized(in).then(name(), windows)
                              : sized(in).parallel(name(), key_of, windows),
                applied(in.model, windows), flow.has_signals};
      }
      case 3: {
        const std::size_t period = recipe_.dawdles ? flow.model.size() / 4 + 1 : SIZE_MAX;
        return {sized(flow).then(name(), pause_every(period)), flow.model, flow.has_signals};
      }
      default:
        return changed(flow, some);
    }
  }

  std::vector<Flow> fan_out(const Flow& flow, std::size_t ways, bool copies) {
    std::vector<Flow> flows;
    for (const Stream<Datum>& stream :
         copies ? sized(flow).broadcast(name(), ways) : sized(flow).split(name(), ways)) {
      Model model;
      std::size_t turn = 0;
      for (const std::optional<Datum>& entry : flow.model) {
        if (!entry || copies || turn++ % ways == flows.size()) model.push_back(entry);
      }
      flows.push_back({stream, model, flow.has_signals});
    }
    return flows;
  }

  Flow merge(const std::vector<Flow>& flows, bool by_arrival) {
    std::vector<Stream<Datum>> streams;
    streams.reserve(flows.size());
    for (const Flow& flow : flows) streams.push_back(sized(flow));
    Model model;
    in_time_order(flows, [&](std::size_t, std::optional<Datum> entry) { model.push_back(entry); });
    return {
        by_arrival ? graph_.merge(name(), streams) : graph_.merge(name(), streams, &Datum::time),
        model, std::ranges::any_of(flows, &Flow::has_signals)};
  }

  Flow join(const std::vector<Flow>& flows) {
    const std::vector<Flow> two{changed(flows[0], never_late()), changed(flows[1], never_late())};
    const JoinWindow window{key_of, &Datum::time, below(2)};
    detail::Join<Datum, Datum, std::remove_const_t<decltype(window)>, decltype(&paired)> op(window,
                                                                                            paired);
    using Either = decltype(op)::Input;
    Model model;
    AppendTo emit{model};
    in_time_order(two, [&](std::size_t way, std::optional<Datum> entry) {
      if (!entry) return emit.signal({});
      if (model.size() > longest_model) return;
      op.on_item(way == 0 ? Either(std::in_place_index<0>, *entry)
                          : Either(std::in_place_index<1>, *entry),
                 false, emit);
    });
    if (model.size() > longest_model) return merge(two, false);
    const Stream<Datum> left = sized(two[0]), right = sized(two[1]);
    return {left.join(name(), right, window, &paired), model,
            two[0].has_signals || two[1].has_signals};
  }

  const RandomGraph& recipe_;
  Graph& graph_;
  std::mt19937_64 random_;
  bool is_long_;
  int names_ = 0;
  std::vector<Flow> open_;
};

}  // namespace

void RandomGraph::add_to(Graph& graph) const { Grower(*this, graph).grow(); }

}  // namespace weir::test
