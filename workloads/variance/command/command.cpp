#include "workloads/variance/command/command.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <memory>
#include <stdexcept>

#include "support/output_file.hpp"
#include "support/text.hpp"
#include "weir/graph.hpp"
#include "workloads/variance/command/fused.hpp"
#include "workloads/variance/command/printer.hpp"
#include "workloads/variance/graph.hpp"
#include "workloads/variance/input/open.hpp"
#include "workloads/variance/input/table/rows.hpp"

namespace weir::variance {
namespace {

std::string description_of(const Layout& layout, TableUse use) {
  const std::string separator = layout.separator == no_separator ? "no separator"
                                : layout.separator == ' '        ? "spaces between cells"
                                : layout.separator == '\t'
                                    ? "tabs between cells"
                                    : fmt::format("'{}' between cells", layout.separator);
  return fmt::format("read from line {} with {}{}; numbers in {} of {} columns; {}",
                     layout.first_line, separator,
                     layout.mark == DecimalMark::comma ? " and decimal commas" : "",
                     layout.data_columns, layout.width,
                     use == TableUse::datasets      ? "a result for each row"
                     : use == TableUse::matrix      ? "a result for each column"
                     : use == TableUse::lone_column ? "one result"
                                                    : "cut by --dataset-size");
}

}  // namespace

void print_variances(const VarianceOptions& options) {
  detail::refuse_overwriting("-", {options.input.path});
  InputOptions input = options.input;
  if (::isatty(STDERR_FILENO) != 0) {
    input.on_layout = [&](const Layout& layout, TableUse use) {
      detail::note(detail::input_name(input.path) + ": " + description_of(layout, use));
    };
  }
  Names names;
  Graph graph;
  if (!options.mode && options.engine == Engine::tuned) {
    add_fused_graph(graph, input, options.ddof, options.names ? &names : nullptr);
  } else {
    add_variance_graph(
        graph,
        {.mode = options.mode.value_or(Mode::credit),
         .engine = options.engine,
         .ddof = options.ddof,
         .file = options.input.path},
        [&] { return options.names ? names.open(input) : open_datasets(input); },
        [&] { return std::make_unique<Printer>(options.names ? &names : nullptr); });
  }
  if (graph.run(options.run) == Outcome::interrupted) {
    throw std::runtime_error("interrupted: only the datasets that were read whole have a result");
  }
}

}  // namespace weir::variance
