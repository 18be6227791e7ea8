// The work that every contender does, and the checks on what comes out.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/logwatch/detector.hpp"

namespace weir::bench {

template <std::uint64_t amount>
struct Add {
  std::uint64_t operator()(std::uint64_t item) const noexcept { return item + amount; }
};

/// The end of the stages Add<1>, Add<2> and Add<3> over 0, 1, 2 and so on.
class SequenceCheck {
 public:
  void take(std::uint64_t item) noexcept { wrong_bits_ |= item ^ next_++; }

  void expect(std::uint64_t items) const {
    if (wrong_bits_ != 0 || next_ != first + items) throw std::runtime_error("wrong items");
  }

 private:
  static constexpr std::uint64_t first = 1 + 2 + 3;
  std::uint64_t next_ = first;
  std::uint64_t wrong_bits_ = 0;
};

/// A generated sshd log in memory, so that no contender waits for a file.
class Log {
 public:
  /// Cuts it into pieces of `piece_lines` whole lines.
  Log(std::size_t lines, std::size_t piece_lines);
  Log(const Log&) = delete;

  const std::vector<std::string_view>& pieces() const { return pieces_; }
  std::size_t lines() const { return lines_; }

  /// Throws unless these are what one pass on one thread finds.
  void expect(const std::vector<logwatch::BreakIn>& found) const;

 private:
  std::size_t lines_;
  std::string text_;
  std::vector<std::string_view> pieces_;
  std::vector<logwatch::BreakIn> break_ins_;
};

inline logwatch::Detector new_detector() { return {logwatch::Rule::host, {}}; }

}  // namespace weir::bench
