#include <memory>

#include "cli/command.hpp"
#include "workloads/logwatch/watch.hpp"

namespace weir::cli {

Command logwatch_command() {
  const auto options = std::make_shared<logwatch::Options>();
  return {
      .name = "logwatch",
      .summary = "Break-ins in sshd logs",
      .examples = {"weir logwatch auth.log.2.gz auth.log.1 auth.log",
                   "weir logwatch --follow --format json auth.log",
                   "journalctl -f -o short-iso | weir logwatch -", "weir logwatch --listen 5140"},
      .flags = logwatch::flags(*options),
      .run = [options] { logwatch::watch(*options); }};
}

}  // namespace weir::cli
