// Layers that act only if the first bytes call for it. `name` is for their messages.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/io/byte_source.hpp"

namespace weir::detail {

/// Inflates gzip of any number of members. All that precedes any damage is delivered first.
std::unique_ptr<ByteSource> gunzipped(std::unique_ptr<ByteSource> source, std::string name);

/// Drops a byte-order mark, and turns UTF-16 that has one into UTF-8. All that precedes any damage
/// is delivered first. Refuses the binary formats of support/refused_formats.hpp by name.
std::unique_ptr<ByteSource> as_utf8(std::unique_ptr<ByteSource> source, std::string name);

/// Where the text begins, if neither layer would change an input with this start after that.
std::optional<std::size_t> start_of_plain_text(std::string_view start);

}  // namespace weir::detail
