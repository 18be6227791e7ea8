// What the user says about the input. Whatever is left unset is decided from its content.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/variance/input/element.hpp"

namespace weir::variance {

struct Layout;
enum class TableUse : std::uint8_t;
enum class By : std::uint8_t { rows, columns };
enum class Summaries : std::uint8_t { skip, keep };
enum class DecimalMark : char { point = '.', comma = ',' };

/// As a separator, a space stands for any run of spaces and tabs, and this for none at all.
inline constexpr char no_separator = '\n';
inline constexpr std::string_view separator_characters = ",;\t |\n";
inline constexpr std::array<std::string_view, 6> separator_names{"comma", "semicolon", "tab",
                                                                 "space", "pipe",      "none"};

/// Hears, in one line each, what was left out of the input.
using Notes = std::function<void(const std::string&)>;

struct InputOptions {
  std::string path{};                                ///< "-" is standard input
  std::optional<ElementType> dtype{};                ///< `--dtype`: the input is raw binary
  std::optional<std::uint64_t> dataset_size{};       ///< `--dataset-size`: cut into rows this long
  std::optional<By> by{};                            ///< `--by`
  double cut = 0;                                    ///< `--cut`: smaller magnitudes become zero
  std::optional<char> separator{};                   ///< `--separator`
  std::optional<DecimalMark> decimal{};              ///< `--decimal`
  std::optional<std::uint64_t> header{};             ///< `--header`: the lines above the data
  std::optional<std::vector<std::size_t>> labels{};  ///< `--labels`: columns, counted from 0
  Notes note{};                                      ///< if empty, notes go to standard error
  std::vector<std::string> columns{};                ///< `--columns`: names, or numbers from 1
  std::optional<std::uint64_t> footer{};             ///< `--footer`: the lines below the data
  std::vector<std::string> missing{};                ///< `--missing`: more marks of a missing cell
  std::optional<Summaries> summaries{};              ///< `--summaries`
  /// If set, hears how a table is read, before its first dataset.
  std::function<void(const Layout&, TableUse)> on_layout{};
  Notes on_label{};  ///< if set, hears the first label of each row that is a dataset, or ""
};

}  // namespace weir::variance
