// Reading from memory, in chunks of a chosen size.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/variance/input/decode.hpp"

namespace weir::variance::testing {

/// Makes its reader wait between chunks, and frees each one so that a sanitizer sees a stale view.
class MemoryChunks final : public Chunks {
 public:
  MemoryChunks(std::string_view bytes, std::size_t step) : bytes_(bytes), step_(step) {}

  Chunk next() override {
    waiting_ = !waiting_;
    if (bytes_.empty()) return Chunk::end();
    const std::string_view part = waiting_ ? std::string_view() : bytes_.substr(0, step_);
    chunk_ = std::vector<char>(part.begin(), part.end());
    bytes_.remove_prefix(part.size());
    return waiting_ ? Chunk::wait_for(-1) : Chunk::of({chunk_.data(), chunk_.size()});
  }

 private:
  std::string_view bytes_;
  std::size_t step_;
  bool waiting_ = false;
  std::vector<char> chunk_;
};

using Values = std::vector<std::vector<double>>;

/// All that a user would learn from one input.
struct Reading {
  Values datasets;
  std::vector<std::string> notes;
  std::string fault;
  bool kept_contract = true;  ///< of Datasets: true lengths, and no dataset left open at the end

  bool operator==(const Reading& other) const {
    const auto same_value = [](double a, double b) {
      return a == b || (std::isnan(a) && std::isnan(b));
    };
    const auto same_dataset = [&](const std::vector<double>& a, const std::vector<double>& b) {
      return std::equal(a.begin(), a.end(), b.begin(), b.end(), same_value);
    };
    return notes == other.notes && fault == other.fault &&
           std::equal(datasets.begin(), datasets.end(), other.datasets.begin(),
                      other.datasets.end(), same_dataset);
  }
};

using Decode = std::function<std::unique_ptr<Datasets>(std::unique_ptr<Chunks>, InputOptions)>;

inline Reading read_all(std::string_view bytes, InputOptions options, std::size_t step,
                        const Decode& decoder = decode) {
  constexpr std::size_t most_datasets = 1 << 14;  // a header alone can promise millions
  Reading reading;
  options.note = [&](const std::string& note) { reading.notes.push_back(note); };
  const auto source = decoder(std::make_unique<MemoryChunks>(bytes, step), std::move(options));
  std::vector<double> open;
  try {
    while (reading.datasets.size() < most_datasets) {
      const Piece piece = source->next();
      if (piece.kind == Piece::Kind::end) {
        reading.kept_contract &= open.empty() && source->next().kind == Piece::Kind::end;
        break;
      }
      open.insert(open.end(), piece.values.begin(), piece.values.end());
      if (!piece.ends_dataset) continue;
      reading.kept_contract &= piece.length.value_or(open.size()) == open.size();
      reading.datasets.push_back(std::move(open));
      open = {};
    }
  } catch (const BadInput& fault) {
    reading.fault = fault.what();
  }
  return reading;
}

}  // namespace weir::variance::testing
