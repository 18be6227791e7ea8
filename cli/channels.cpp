#include "cli/channels.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <optional>
#include <stdexcept>
#include <string>

#include "runtime/exec/interrupt.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "weir/broadcast.hpp"
#include "weir/detail/segment/list.hpp"

namespace weir::cli {
namespace {

using detail::ListedEnd;
using detail::ListedSegment;
using detail::Presence;
using detail::Progress;

/// One segment, in the units of its ends' `position()`.
struct Listing : ListedSegment {
  explicit Listing(ListedSegment segment) : ListedSegment(std::move(segment)) {}

  bool is_broadcast() const { return header.is_broadcast != 0; }
  std::uint64_t signal_capacity() const {
    return header.signal_size == 0 ? 0 : header.capacities.signals;
  }

  std::uint64_t position(const Progress& end) const {
    return header.has_messages != 0 ? end.signals : end.items;
  }
  std::uint64_t sent() const { return position(sender.progress); }
  std::uint64_t taken() const { return position(slowest()); }

  // The positions are read one after the other, so in a stream their difference can be too large.
  Progress behind(const Progress& reader) const {
    return {std::min(sender.progress.items - reader.items, header.capacities.items),
            std::min(sender.progress.signals - reader.signals, signal_capacity())};
  }

  Progress slowest() const {
    Progress least = sender.progress;
    for (const ListedEnd& reader : readers) {
      least = {detail::earlier(least.items, reader.progress.items),
               detail::earlier(least.signals, reader.progress.signals)};
    }
    return least;
  }

  std::optional<double> sent_per_second;
  std::optional<double> taken_per_second;
};

// As its peer's `status()` has it: only a sender's failure counts as a death.
std::string state_of(const ListedEnd& end, bool is_sender = false) {
  if (end.presence == Presence::absent) return "absent";
  if (end.presence == Presence::open) return "open";
  const bool has_died =
      end.presence == Presence::died || (is_sender && end.presence == Presence::failed);
  return has_died ? "died" : "closed";
}

bool has_process(const ListedEnd& end) {
  return end.presence == Presence::open && end.process != 0;
}

detail::Json json_of(const Listing& listing) {
  using detail::Json;
  const auto process = [](const ListedEnd& end) {
    return has_process(end) ? Json(end.process) : Json();
  };
  const Progress fill = listing.behind(listing.slowest());
  Json row{{"name", listing.name},
           {"kind", listing.is_broadcast() ? "broadcast" : "channel"},
           {"schema", listing.header.schema.str()},
           {"version", listing.header.version},
           {"item_size", listing.header.item_size},
           {"capacity", listing.header.capacities.items},
           {"items", fill.items},
           {"signal_capacity", listing.signal_capacity()},
           {"signals", fill.signals},
           {"sent", listing.sent()},
           {"taken", listing.taken()},
           {"sender", state_of(listing.sender, true)},
           {"sender_pid", process(listing.sender)}};
  if (listing.is_broadcast()) {
    row["subscribers"] = Json::array();
    for (const ListedEnd& reader : listing.readers) {
      row["subscribers"].push_back({{"id", reader.id.empty() ? Json() : Json(reader.id)},
                                    {"state", state_of(reader)},
                                    {"pid", process(reader)},
                                    {"taken", listing.position(reader.progress)},
                                    {"behind", listing.position(listing.behind(reader.progress))},
                                    {"signals_behind", listing.behind(reader.progress).signals}});
    }
    row["has_taps"] = listing.has_taps;
  } else {
    row["receiver"] = state_of(listing.readers[0]);
    row["receiver_pid"] = process(listing.readers[0]);
  }
  if (listing.sent_per_second) row["sent_per_second"] = *listing.sent_per_second;
  if (listing.taken_per_second) row["taken_per_second"] = *listing.taken_per_second;
  return row;
}

using Cells = std::vector<std::string>;

// A broadcast's row is followed by one for each subscriber, with its own lag as the fill.
void add_rows(const Listing& listing, bool has_rates, std::vector<Cells>& rows) {
  const auto holder = [](const ListedEnd& end, bool is_sender = false) {
    return has_process(end) ? fmt::format("pid {}", end.process) : state_of(end, is_sender);
  };
  const auto rate = [](std::optional<double> value) {
    return value ? fmt::format("{:.0f}", *value) : "";
  };
  const auto add = [&](const std::string& name, const Progress& reader, Cells rest, bool is_whole) {
    const Progress fill = listing.behind(reader);
    Cells row{name,
              is_whole ? std::to_string(listing.header.item_size) : "",
              fmt::format("{} / {}", fill.items, listing.header.capacities.items),
              fmt::format("{} / {}", fill.signals, listing.signal_capacity()),
              is_whole ? std::to_string(listing.sent()) : "",
              std::to_string(listing.position(reader))};
    if (has_rates) {
      row.push_back(is_whole ? rate(listing.sent_per_second) : "");
      row.push_back(is_whole ? rate(listing.taken_per_second) : "");
    }
    row.insert(row.end(), rest.begin(), rest.end());
    rows.push_back(std::move(row));
  };
  const std::string readers = listing.is_broadcast()
                                  ? fmt::format("subscribers: {}{}", listing.readers.size(),
                                                listing.has_taps ? ", tapped" : "")
                                  : holder(listing.readers[0]);
  add(detail::printable(listing.name), listing.slowest(),
      {holder(listing.sender, true), readers, detail::printable(listing.header.schema.str())},
      true);
  if (!listing.is_broadcast()) return;
  for (const ListedEnd& reader : listing.readers) {
    add("  " + (reader.id.empty() ? "(no id)" : detail::printable(reader.id)), reader.progress,
        {"", holder(reader), ""}, false);
  }
}

void print_table(const std::vector<Listing>& listings, bool has_rates) {
  std::vector<Cells> rows{{"NAME", "ITEM SIZE", "ITEMS", "SIGNALS", "SENT", "TAKEN"}};
  if (has_rates) rows[0].insert(rows[0].end(), {"SENT/S", "TAKEN/S"});
  const std::size_t last_number = rows[0].size() - 1;
  rows[0].insert(rows[0].end(), {"SENDER", "RECEIVER", "SCHEMA"});
  for (const Listing& listing : listings) add_rows(listing, has_rates, rows);

  std::vector<std::size_t> widths(rows[0].size());
  for (const Cells& row : rows) {
    for (std::size_t i = 0; i != row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const Cells& row : rows) {
    std::string line;
    for (std::size_t i = 0; i != row.size(); ++i) {
      line += i != 0 && i <= last_number ? fmt::format("{:>{}}  ", row[i], widths[i])
                                         : fmt::format("{:{}}  ", row[i], widths[i]);
    }
    fmt::print("{}\n", line.erase(line.find_last_not_of(' ') + 1));
  }
}

std::vector<Listing> list() {
  std::vector<Listing> listings;
  for (ListedSegment& segment : detail::list_segments()) listings.emplace_back(std::move(segment));
  return listings;
}

void print(const std::vector<Listing>& listings, const ChannelsOptions& options) {
  if (!options.json) return print_table(listings, options.watch);
  for (const Listing& listing : listings) fmt::print("{}\n", detail::json_line(json_of(listing)));
}

// A name that has started afresh since has no rates.
void add_rates(Listing& now, const std::vector<Listing>& earlier, double seconds) {
  const auto before = std::ranges::find(earlier, now.name, &Listing::name);
  if (before == earlier.end() || before->identity != now.identity) return;
  now.sent_per_second = static_cast<double>(now.sent() - before->sent()) / seconds;
  now.taken_per_second =
      static_cast<double>(now.taken() - std::min(before->taken(), now.taken())) / seconds;
}

void watch(const ChannelsOptions& options) {
  const detail::InterruptScope interrupts;
  const bool redraws = !options.json && ::isatty(STDOUT_FILENO) == 1;
  std::vector<Listing> earlier = list();
  auto then = std::chrono::steady_clock::now();
  pollfd interrupt{detail::InterruptScope::descriptor(), POLLIN, 0};
  for (int pause_ms = 200; ::poll(&interrupt, 1, pause_ms) == 0; pause_ms = 1000) {
    std::vector<Listing> listings = list();
    const auto now = std::chrono::steady_clock::now();
    const std::chrono::duration<double> passed = now - std::exchange(then, now);
    for (Listing& listing : listings) add_rates(listing, earlier, passed.count());
    if (redraws) fmt::print("\x1b[H\x1b[2J");
    print(listings, options);
    if (!options.json && !redraws) fmt::print("\n");
    if (std::fflush(stdout) != 0) return;
    earlier = std::move(listings);
  }
}

// A name that cannot be removed does not spare the later ones.
void remove_all(const std::vector<std::string>& names) {
  std::string failure;
  for (const std::string& name : names) {
    try {
      if (!remove_channel(name)) detail::refuse_segment(name, "there is no channel of this name");
    } catch (const ChannelError& error) {
      if (!failure.empty()) detail::note(failure);
      failure = error.what();
    }
  }
  if (!failure.empty()) throw ChannelError(failure);
}

}  // namespace

std::vector<detail::Flag> channels_flags(ChannelsOptions& options) {
  static const std::vector<std::string> formats{"table", "json"};
  return {
      {"--format", "table|json", "table (the default), or one JSON object a line",
       [&](const std::string& name) { options.json = detail::parse_choice(name, formats) == 1; },
       formats},
      {"--watch", "", "List them again every second, with their rates, until Ctrl-C",
       [&](const std::string& /*none*/) { options.watch = true; }},
      {.name = "--remove",
       .value = "NAME",
       .help = "Free this name, and discard what waits under it",
       .set =
           [&](const std::string& name) {
             detail::shm_path(name);  // refuses an impossible one
             options.to_remove.push_back(name);
           },
       .repeatable = true},
      {.name = "--unsubscribe",
       .value = "NAME/ID",
       .help = "Give up a subscriber's place, so that it holds its publisher up no longer",
       .set =
           [&](const std::string& place) {
             const std::size_t slash = place.find('/', 1);
             if (slash == std::string::npos) detail::refuse("a name, a / and an id", place);
             detail::shm_path(place.substr(0, slash));
             options.to_unsubscribe.emplace_back(place.substr(0, slash), place.substr(slash + 1));
           },
       .repeatable = true}};
}

void print_channels(const ChannelsOptions& options) {
  for (const auto& [name, id] : options.to_unsubscribe) {
    if (!unsubscribe(name, id)) detail::refuse_segment(name, "it keeps no place for '" + id + "'");
  }
  remove_all(options.to_remove);
  if (options.watch) return watch(options);
  if (options.to_remove.empty() && options.to_unsubscribe.empty()) print(list(), options);
}

}  // namespace weir::cli
