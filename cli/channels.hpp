// `weir channels`: the named channels and broadcasts of this host, as a table or as JSON.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "support/flags.hpp"

namespace weir::cli {

struct ChannelsOptions {
  bool json = false;
  bool watch = false;
  std::vector<std::string> to_remove;
  std::vector<std::pair<std::string, std::string>> to_unsubscribe;  ///< names and ids
};

std::vector<detail::Flag> channels_flags(ChannelsOptions& options);
void print_channels(const ChannelsOptions& options);

}  // namespace weir::cli
