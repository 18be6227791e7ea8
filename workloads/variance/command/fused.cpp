// The fused loop sums a value in less time than it takes to copy it to another core. So the reader
// sums long datasets where they lie, and the region gets the work that is dear for its size: whole
// short datasets, and the digits of every result. Both ways of summing give the same bits.
#include "workloads/variance/command/fused.hpp"

#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "weir/codec.hpp"
#include "weir/graph.hpp"
#include "workloads/variance/command/printer.hpp"
#include "workloads/variance/input/open.hpp"
#include "workloads/variance/moments.hpp"

namespace weir::variance {
namespace {

constexpr std::size_t longest_sent = 64;
constexpr std::size_t values_per_batch = 4096;
constexpr std::size_t pieces_per_batch = 1024;
constexpr std::size_t values_per_step = 1 << 20;
constexpr std::size_t usual_line_bytes = 24;
constexpr std::size_t batches_per_edge = 8;

/// Consecutive datasets, each as its values or as its finished variance.
struct Batch {
  static constexpr std::uint32_t finished = UINT32_MAX;

  std::vector<std::uint32_t> lengths;
  std::vector<double> values;
};

}  // namespace
}  // namespace weir::variance

template <>
struct weir::Codec<weir::variance::Batch> {
  static void encode(const variance::Batch& batch, Encoder& out) {
    out.write(batch.lengths, batch.values);
  }
  static variance::Batch decode(Decoder& in) {
    return {in.read<std::vector<std::uint32_t>>(), in.read<std::vector<double>>()};
  }
};

namespace weir::variance {
namespace {

class Read {
 public:
  using Output = Batch;

  Read(const InputOptions& input, std::uint64_t ddof)
      : file_(input.path), datasets_(open_datasets(input)), ddof_(ddof) {}

  std::string file() const { return file_; }

  Step produce(Context& context, auto& emit) {
    Batch batch;
    const auto send = [&] {
      if (!batch.lengths.empty()) emit(std::move(batch));
    };
    try {
      const Step step = fill(batch, context);
      send();
      return step;
    } catch (...) {
      send();  // the datasets before a fault still count
      throw;
    }
  }

 private:
  Step fill(Batch& batch, Context& context) {
    std::size_t values = 0;
    for (std::size_t pieces = 0; pieces < pieces_per_batch; ++pieces) {
      const Piece piece = datasets_->next();
      if (piece.kind == Piece::Kind::end) return Step::finished;
      if (piece.kind == Piece::Kind::waiting) {
        if (piece.descriptor < 0 || pieces > 0) break;
        context.wake_when_readable(piece.descriptor);
        return Step::starved;
      }
      take(piece, batch);
      values += piece.values.size();
      if (values >= values_per_step || batch.values.size() >= values_per_batch) break;
    }
    return Step::progressed;
  }

  void take(const Piece& piece, Batch& batch) {
    if (!piece.ends_dataset) {
      accumulator_->add(piece.values);
    } else if (summing_ || piece.values.size() > longest_sent) {
      batch.lengths.push_back(Batch::finished);
      batch.values.push_back(accumulator_->finish(piece.values).variance(ddof_));
    } else {
      batch.lengths.push_back(static_cast<std::uint32_t>(piece.values.size()));
      batch.values.insert(batch.values.end(), piece.values.begin(), piece.values.end());
    }
    summing_ = !piece.ends_dataset;
  }

  std::string file_;
  std::unique_ptr<Datasets> datasets_;
  std::uint64_t ddof_;
  std::unique_ptr<Accumulator> accumulator_ = std::make_unique<Accumulator>();
  bool summing_ = false;  // the accumulator has the start of a dataset
};

std::string lines_of(const Batch& batch, std::uint64_t ddof) {
  std::string lines;
  lines.reserve(batch.lengths.size() * usual_line_bytes);
  std::span<const double> values = batch.values;
  for (const std::uint32_t length : batch.lengths) {
    const bool finished = length == Batch::finished;
    append_line(lines, finished ? values.front() : moments_of(values.first(length)).variance(ddof));
    values = values.subspan(finished ? 1 : length);
  }
  return lines;
}

class Print {
 public:
  using Output = void;

  void on_item(const std::string& lines, auto& /*emit*/) { printer_->put_lines(lines); }

  Step on_step(Context& context, auto& /*emit*/) {
    if (!printer_) printer_ = std::make_unique<Printer>();
    return printer_->settle(context, ended_) ? Step::starved : Step::blocked;
  }

  void on_end(auto& /*emit*/) { ended_ = true; }

 private:
  std::unique_ptr<Printer> printer_;
  bool ended_ = false;
};

}  // namespace

void add_fused_graph(Graph& graph, const InputOptions& input, std::uint64_t ddof) {
  graph.from("read", Read(input, ddof))
      .buffer(batches_per_edge)
      .parallel("variance", map([ddof](const Batch& batch) { return lines_of(batch, ddof); }))
      .buffer(batches_per_edge)
      .traffic(0.5)
      .then("print", Print());
  graph.hint("variance", {.load = 2});
  graph.hint("print", {.load = 0.2});
}

}  // namespace weir::variance
