#include "workloads/logwatch/landmarks.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "workloads/logwatch/landmarks.cpp"
#include <hwy/foreach_target.h>  // before highway.h

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weir::logwatch::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Marks 64 bytes for each of `count` words, and looks at two bytes more.
void mark(const char* text, std::size_t count, std::uint64_t* words, std::size_t stride) {
  const hn::CappedTag<std::uint8_t, 64> tag;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text);
  for (std::size_t word = 0; word < count; ++word, bytes += 64) {
    std::array<std::uint64_t, landmark_kinds> marks{};
    for (std::size_t lane = 0; lane < 64; lane += hn::Lanes(tag)) {
      const auto is = [&](std::size_t ahead, std::uint8_t byte) HWY_ATTR {
        return hn::Eq(hn::LoadU(tag, bytes + lane + ahead), hn::Set(tag, byte));
      };
      const auto note = [&](Landmark kind, auto mask) HWY_ATTR {
        std::uint64_t bits = 0;
        hn::StoreMaskBits(tag, mask, reinterpret_cast<std::uint8_t*>(&bits));
        marks[static_cast<std::size_t>(kind)] |= bits << lane;
      };
      const auto space = is(0, ' ');
      note(Landmark::newline, is(0, '\n'));
      note(Landmark::space, space);
      note(Landmark::rhost, hn::And(space, hn::And(is(1, 'r'), is(2, 'h'))));
      note(Landmark::user, hn::And(space, hn::And(is(1, 'u'), is(2, 's'))));
    }
    for (std::size_t kind = 0; kind < landmark_kinds; ++kind) {
      words[kind * stride + word] = marks[kind];
    }
  }
}

}  // namespace weir::logwatch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weir::logwatch {

HWY_EXPORT(mark);

void Landmarks::survey(std::string_view text) {
  // The last bytes are marked in a padded copy. Its extra words are what Bitmap may load beyond.
  constexpr std::size_t lookahead = 2;
  constexpr std::size_t tail_words = 3;
  const std::size_t body_words = (std::max(text.size(), lookahead) - lookahead) / 64;
  std::array<char, tail_words * 64 + lookahead> tail{};
  text.copy(tail.data(), tail.size(), body_words * 64);

  text_ = text.data();
  stride_ = body_words + tail_words;
  words_.resize(std::max(words_.size(), landmark_kinds * stride_));
  HWY_DYNAMIC_DISPATCH(mark)(text.data(), body_words, words_.data(), stride_);
  HWY_DYNAMIC_DISPATCH(mark)(tail.data(), tail_words, &words_[body_words], stride_);
}

}  // namespace weir::logwatch
#endif
