// What the flags of several commands do with their text.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "bench/sweep/grid.hpp"
#include "bench/sweep/lists.hpp"

namespace weir::bench {

template <class T, class Parse>
auto store_list(std::vector<T>& list, const Parse& parse) {
  return [&list, parse](const std::string& text) {
    list.clear();
    for (const std::string& entry : expand_list(text, most_points)) list.push_back(parse(entry));
  };
}

inline auto store_name(std::string& name) {
  return [&name](const std::string& text) {
    if (text.empty()) throw std::invalid_argument("expected a name");
    name = text;
  };
}

}  // namespace weir::bench
