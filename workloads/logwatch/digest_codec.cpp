// Whole events would be half as large as their log, but each differs little from the one before.
// So an event travels as a mask of its words that have changed, and those words.
#include "workloads/logwatch/digest_codec.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <utility>

namespace weir {
namespace {

using logwatch::Digest;
using logwatch::Event;
using Word = std::uint64_t;

constexpr std::size_t words_in_event = sizeof(Event) / sizeof(Word);
static_assert(sizeof(Event) % sizeof(Word) == 0 && words_in_event <= 8, "a mask is one byte");

}  // namespace

// Both loops copy every word and advance only past a changed one, which takes no branch.
void Codec<Digest>::encode(const Digest& digest, Encoder& out) {
  const std::size_t most_bytes = digest.events.size() * (1 + sizeof(Event)) + sizeof(Word);
  const auto bytes = std::make_unique_for_overwrite<std::byte[]>(most_bytes);
  std::byte* next = bytes.get();
  std::array<Word, words_in_event> before{};
  for (const Event& event : digest.events) {
    std::byte* const place_of_mask = next++;
    unsigned mask = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < words_in_event; ++i) {
      Word word = 0;
      std::memcpy(&word, reinterpret_cast<const std::byte*>(&event) + i * sizeof word, sizeof word);
      const unsigned changed = word != std::exchange(before[i], word);
      std::memcpy(next, &word, sizeof word);
      next += changed * sizeof word;
      mask |= changed << i;
    }
    *place_of_mask = static_cast<std::byte>(mask);
  }
  next = std::fill_n(next, sizeof(Word), std::byte{0});  // for the decoder's last copy
  const std::span<const std::byte> packed(bytes.get(), next);
  out.write(digest.tally, digest.names, digest.last_lines, std::uint64_t{digest.events.size()},
            std::uint64_t{packed.size()});
  out.write_bytes(packed);
}

Digest Codec<Digest>::decode(Decoder& in) {
  Digest digest;
  digest.tally = in.read<logwatch::Tally>();
  digest.names = in.read<std::string>();
  digest.last_lines = in.read<std::vector<logwatch::LastLine>>();
  const auto count = in.read<std::uint64_t>();
  const std::byte* next = in.read_bytes(in.read<std::uint64_t>()).data();
  digest.events.reserve(count);
  std::array<Word, words_in_event> words{};
  for (std::uint64_t event = 0; event < count; ++event) {
    const auto mask = static_cast<unsigned>(*next++);
    auto* const into = reinterpret_cast<std::byte*>(&digest.events.emplace_back());
#pragma GCC unroll 8
    for (std::size_t i = 0; i < words_in_event; ++i) {
      const Word changed = mask >> i & 1;
      Word word = 0;
      std::memcpy(&word, next, sizeof word);
      words[i] ^= (words[i] ^ word) & -changed;
      std::memcpy(into + i * sizeof word, &words[i], sizeof word);
      next += changed * sizeof word;
    }
  }
  return digest;
}

}  // namespace weir
