// What an end and a segment must agree on.
#pragma once

#include <string>

#include "weir/detail/segment/header.hpp"

namespace weir::detail {

/// Throws ChannelError, naming the first thing in which a segment is not what this end expects.
inline void check_agreement(const SegmentHeader& found, const SegmentHeader& wanted,
                            bool any_capacity, const std::string& name) {
  const auto check = [&](const char* what, const std::string& theirs, const std::string& ours,
                         const char* advice = "") {
    if (theirs == ours) return;
    refuse_segment(name, std::string("its ") + what + " is " + theirs + ", but this end's is " +
                             ours + advice);
  };
  const auto check_number = [&](const char* what, auto SegmentHeader::*field) {
    check(what, std::to_string(found.*field), std::to_string(wanted.*field));
  };
  const auto check_type = [&](const char* what, StoredText SegmentHeader::*type, auto size) {
    if ((found.*type).size == 0 || (wanted.*type).size == 0) return;
    const auto text = [&](const SegmentHeader& header) {
      return (header.*type).str() + " (size " + std::to_string(header.*size) + ')';
    };
    check(what, text(found), text(wanted));
  };
  const auto check_kind = [&](bool theirs, bool ours, const char* if_theirs, const char* if_ours) {
    if (theirs != ours) refuse_segment(name, theirs ? if_theirs : if_ours);
  };

  check_kind(found.is_broadcast != 0, wanted.is_broadcast != 0,
             "it is a broadcast, but this end is a channel's",
             "it is a channel, but this end is a broadcast's");
  check("schema", '\'' + found.schema.str() + '\'', '\'' + wanted.schema.str() + '\'');
  check_kind(found.has_messages != 0, wanted.has_messages != 0,
             "it has byte messages, but this end has items",
             "it has items, but this end has byte messages");
  check_type("item type", &SegmentHeader::item_type, &SegmentHeader::item_size);
  check_type("signal type", &SegmentHeader::signal_type, &SegmentHeader::bare_signal_size);
  check_number("item size", &SegmentHeader::item_size);
  check_number("item alignment", &SegmentHeader::item_alignment);
  check_kind(found.signal_size != 0, wanted.signal_size != 0,
             "it has signals, but this end has none", "it has no signals, but this end has");
  check_number("signal size", &SegmentHeader::bare_signal_size);
  check_number("signal slot size", &SegmentHeader::signal_size);
  check_number("signal alignment", &SegmentHeader::signal_alignment);
  if (any_capacity) return;
  const char* const advice = ": give the same, or set any_capacity";
  check("capacity", std::to_string(found.capacities.items), std::to_string(wanted.capacities.items),
        advice);
  check("signal capacity", std::to_string(found.capacities.signals),
        std::to_string(wanted.capacities.signals), advice);
}

}  // namespace weir::detail
