// Which lines and columns of a table hold its data, and how its numbers are written.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/variance/input/options.hpp"

namespace weir::variance {

struct Layout {
  enum class Role : std::uint8_t {
    data,
    label,
    margin,    ///< left of the table, and empty throughout its head
    unchosen,  ///< by `--columns`
  };

  char separator = no_separator;
  std::optional<DecimalMark> mark;   ///< none if no number in the head settles it
  std::uint64_t first_line = 1;      ///< of the data
  std::vector<Role> roles;           ///< of the first columns
  std::size_t width = 0;             ///< of the widest row or header
  std::size_t data_columns = 0;      ///< among those
  Role rest = Role::data;            ///< of the columns after `roles`
  std::uint64_t last_title = 0;      ///< the line where it starts
  std::vector<std::string> names{};  ///< of the first columns, if there is a header

  Role role(std::size_t column) const { return column < roles.size() ? roles[column] : rest; }
};

/// Decides from the head of a table whatever `options` leave open.
/// `whole` says that the table ends there. Throws BadInput if it has no data or is ambiguous.
Layout layout_of(std::string_view head, bool whole, const InputOptions& options);

/// Tells `options.note` of the titles and labels that no flag has named.
void note_what_is_skipped(const Layout& layout, const InputOptions& options);

}  // namespace weir::variance
