#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

#include "runtime/io/decoders.hpp"
#include "runtime/io/lookahead.hpp"

namespace weir::detail {
namespace {

using namespace std::string_view_literals;

constexpr char32_t replacement = 0xFFFD;
constexpr char32_t byte_order_mark_unit = 0xFEFF;

// What people hand over as text, and how each starts.
constexpr std::array<std::pair<std::string_view, std::string_view>, 6> unreadable{{
    {"\xff\xfe\0\0"sv, "is UTF-32; save it as UTF-8"},
    {"\0\0\xfe\xff"sv, "is UTF-32; save it as UTF-8"},
    {"\xfd\x37zX", "is compressed with xz; pipe it through xzcat"},
    {"\x28\xb5\x2f\xfd", "is compressed with zstd; pipe it through zstdcat"},
    {"BZh9", "is compressed with bzip2; pipe it through bzcat"},
    {"\x04\x22\x4d\x18", "is compressed with lz4; pipe it through lz4cat"},
}};

// UTF-16 without a mark shows in the zero halves of its first two characters.
bool is_unmarked_utf16(std::string_view start, std::size_t low_byte) {
  const auto is_text = [](char byte) { return byte >= '\t' && byte <= '~'; };
  return start.size() == 4 && is_text(start[low_byte]) && is_text(start[low_byte + 2]) &&
         start[1 - low_byte] == 0 && start[3 - low_byte] == 0;
}

void append_utf8(std::string& text, char32_t code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<char32_t, 4> lead{0, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(lead[trailing] | code >> (6 * trailing));
  for (int shift = 6 * (trailing - 1); shift >= 0; shift -= 6) {
    text += static_cast<char>(0x80 | (code >> shift & 0x3F));
  }
}

class Utf8 final : public ByteSource {
 public:
  Utf8(std::unique_ptr<ByteSource> source, std::string name)
      : source_(std::move(source)), name_(std::move(name)) {}

  ReadResult read(std::span<char> into) override {
    if (encoding_ == Encoding::unknown && !recognise()) return {ReadStatus::not_yet};
    if (encoding_ == Encoding::utf8) return source_.read(into);

    while (delivered_ == decoded_.size()) {
      input_.resize(std::size_t{32} << 10);
      const ReadResult result = source_.read(input_);
      if (result.status == ReadStatus::end && (offset_ % 2 != 0 || high_surrogate_ != 0)) {
        throw std::runtime_error(
            fmt::format("{}: UTF-16 text is truncated at offset {}", name_, offset_));
      }
      if (result.status != ReadStatus::data) return result;
      decoded_.clear();
      delivered_ = 0;
      for (const char byte : std::span(input_).first(result.size)) take_byte(byte & 0xFF);
    }
    const std::size_t size = decoded_.copy(into.data(), into.size(), delivered_);
    delivered_ += size;
    return {ReadStatus::data, size};
  }

 private:
  enum class Encoding { unknown, utf8, utf16_little, utf16_big };

  bool recognise() {
    const auto start = source_.start();
    if (!start) return false;
    for (const auto& [magic, advice] : unreadable) {
      if (*start == magic) throw std::runtime_error(fmt::format("{} {}", name_, advice));
    }
    if (start->starts_with("\xff\xfe") || start->starts_with("\xfe\xff")) {
      encoding_ = start->front() == '\xff' ? Encoding::utf16_little : Encoding::utf16_big;
      offset_ = 2;
    } else if (is_unmarked_utf16(*start, 0)) {
      encoding_ = Encoding::utf16_little;
    } else if (is_unmarked_utf16(*start, 1)) {
      encoding_ = Encoding::utf16_big;
    } else {
      encoding_ = Encoding::utf8;
      offset_ = start->starts_with("\xef\xbb\xbf") ? 3 : 0;
    }
    source_.skip(offset_);
    return true;
  }

  void take_byte(char32_t byte) {
    if (offset_++ % 2 == 0) {
      first_byte_ = byte;
    } else {
      take_unit(encoding_ == Encoding::utf16_big ? first_byte_ << 8 | byte
                                                 : byte << 8 | first_byte_);
    }
  }

  void take_unit(char32_t unit) {
    if (unit == byte_order_mark_unit) return;  // Gnumeric writes one for each buffer that it fills
    const bool is_high = (unit & 0xFC00) == 0xD800;
    const bool is_low = (unit & 0xFC00) == 0xDC00;
    const char32_t high = std::exchange(high_surrogate_, is_high ? unit : 0);
    if (high != 0 && is_low) {
      append_utf8(decoded_, 0x10000 + ((high & 0x3FF) << 10 | (unit & 0x3FF)));
      return;
    }
    if (high != 0) append_utf8(decoded_, replacement);
    if (!is_high) append_utf8(decoded_, is_low ? replacement : unit);
  }

  Lookahead source_;
  std::string name_;
  Encoding encoding_ = Encoding::unknown;
  std::vector<char> input_;
  std::uint64_t offset_ = 0;
  char32_t first_byte_ = 0;
  char32_t high_surrogate_ = 0;
  std::string decoded_;
  std::size_t delivered_ = 0;
};

}  // namespace

std::unique_ptr<ByteSource> as_utf8(std::unique_ptr<ByteSource> source, std::string name) {
  return std::make_unique<Utf8>(std::move(source), std::move(name));
}

}  // namespace weir::detail
