#include "workloads/variance/command/names.hpp"

#include <stdexcept>
#include <utility>

#include "support/text.hpp"
#include "workloads/variance/input/open.hpp"
#include "workloads/variance/input/table/rows.hpp"

namespace weir::variance {

std::unique_ptr<Datasets> Names::open(InputOptions input) {
  input.on_label = [this](const std::string& label) { add(label); };
  input.on_layout = [this, others = input.on_layout](const Layout& layout, TableUse use) {
    if (others) others(layout, use);
    if (use != TableUse::matrix && use != TableUse::lone_column) return;
    for (std::size_t i = 0; i < layout.width; ++i) {
      const bool named = i < layout.names.size() && !layout.names[i].empty();
      if (layout.role(i) == Layout::Role::data)
        add(named ? layout.names[i] : std::to_string(i + 1));
    }
  };
  const std::lock_guard lock(mutex_);
  opened_ = true;
  return open_datasets(std::move(input));
}

void Names::add(std::string name) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(name));
}

std::string Names::take() {
  const std::lock_guard lock(mutex_);
  if (!opened_) {
    throw std::runtime_error("--names needs the nodes u and x in one process, or --mode auto");
  }
  ++taken_;
  std::string name;
  if (!waiting_.empty()) {
    name = detail::printable(waiting_.front());
    waiting_.pop_front();
  }
  // A spreadsheet would run such a cell as a formula, also from inside quotes.
  if (name.find_first_of("=+-@\"") == 0) name.insert(0, 1, '\'');
  return (name.empty() ? std::to_string(taken_) : name) + '\t';
}

}  // namespace weir::variance
