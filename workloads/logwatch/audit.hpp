// Keeps track of what could not be read in each input, so that silence never passes for safety.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "workloads/logwatch/detector.hpp"

namespace weir::logwatch {

class Audit {
 public:
  /// Without files the lines come from the network.
  explicit Audit(const std::vector<std::string>& files);

  /// A tally of no lines ends its file. Throws std::runtime_error if the file before this one ran
  /// backwards or was out of its place.
  void take(std::uint64_t input, const Tally& tally, const Order& order);

  /// For a feed whose summary may be far off: what it will have to say, each at its first cause.
  std::vector<std::string> early_notes(const Summary& summary);

  /// What the user should know beside the summary, one line each.
  std::vector<std::string> notes(const Summary& summary) const;

  /// Throws std::runtime_error if the summary would be wrong: a file could not be read or came out
  /// of order, or the rule has met its limit.
  void check(const Summary& summary) const;

 private:
  struct File {
    std::string name;
    std::uint64_t lines = 0;
    std::uint64_t unparsed = 0;
    bool readable = false;
    bool ended = false;
    Order order{};
  };

  std::string place_of(std::uint64_t line) const;
  std::string remedy() const;
  void check_order(std::size_t input) const;

  std::vector<File> files_;
  std::size_t input_ = 0;
  std::uint64_t foreign_months_ = 0;
  bool has_noted_unparsed_ = false;
  bool has_noted_limit_ = false;
};

}  // namespace weir::logwatch
