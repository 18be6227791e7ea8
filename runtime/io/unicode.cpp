#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <stdexcept>
#include <utility>

#include "runtime/io/decoders.hpp"
#include "runtime/io/lookahead.hpp"
#include "support/descriptor.hpp"
#include "support/refused_formats.hpp"

namespace weir::detail {
namespace {

constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

bool has_utf16_mark(std::string_view start) {
  return start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff");
}

const RefusedFormat* binary_format(std::string_view start) {
  const RefusedFormat* const format = refused_format(start);
  return format != nullptr && !format->is_text ? format : nullptr;
}

bool may_become_a_signature(std::string_view start) {
  return is_proper_prefix(start, utf8_mark) || start == "\xfe" ||
         std::ranges::any_of(refused_formats, [&](const RefusedFormat& format) {
           return is_proper_prefix(start, format.signature);
         });
}

class Utf8 final : public ByteSource {
 public:
  Utf8(std::unique_ptr<ByteSource> source, std::string name)
      : source_(std::move(source)), name_(std::move(name)) {}

  ReadResult read(std::span<char> into) override {
    if (!recognised_ && !recognise()) return {ReadStatus::not_yet};
    if (!converter_) return source_.read(into);

    while (delivered_ == decoded_.size()) {
      std::array<char, 16 << 10> bytes;
      const ReadResult result = damaged_ ? ReadResult{} : source_.read(bytes);
      if (result.status == ReadStatus::end && !undecoded_.empty()) {
        throw std::runtime_error(fmt::format("{}: UTF-16 text is {} at offset {}", name_,
                                             damaged_ ? "damaged" : "truncated", offset_));
      }
      if (result.status != ReadStatus::data) return result;
      undecoded_.append(bytes.data(), result.size);
      decode();
    }
    const std::size_t size = decoded_.copy(into.data(), into.size(), delivered_);
    delivered_ += size;
    return {ReadStatus::data, size};
  }

 private:
  bool recognise() {
    const auto start = source_.start(may_become_a_signature);
    if (!start) return false;
    if (const RefusedFormat* const format = binary_format(*start)) {
      throw std::runtime_error(fmt::format("{} {}", name_, format->cause));
    }
    if (has_utf16_mark(*start)) {
      iconv_t converter = ::iconv_open("UTF-8", "UTF-16");
      if (reinterpret_cast<std::intptr_t>(converter) == -1) {
        throw_system_error(errno, "cannot convert " + name_ + " from UTF-16");
      }
      converter_.reset(converter);
    } else if (start->starts_with(utf8_mark)) {
      source_.skip(utf8_mark.size());
    }
    recognised_ = true;
    return true;
  }

  // Leaves in `undecoded_` the start of a character, or all from the damage on.
  void decode() {
    decoded_.resize(2 * undecoded_.size());
    char* in = undecoded_.data();
    char* out = decoded_.data();
    std::size_t in_left = undecoded_.size();
    std::size_t out_left = decoded_.size();
    damaged_ = ::iconv(converter_.get(), &in, &in_left, &out, &out_left) != 0 && errno == EILSEQ;
    offset_ += undecoded_.size() - in_left;
    undecoded_.erase(0, undecoded_.size() - in_left);
    decoded_.resize(decoded_.size() - out_left);
    delivered_ = 0;
    // Gnumeric writes a mark for each buffer that it fills.
    for (std::size_t at = 0; (at = decoded_.find(utf8_mark, at)) != std::string::npos;) {
      decoded_.erase(at, utf8_mark.size());
    }
  }

  Lookahead source_;
  std::string name_;
  bool recognised_ = false;
  bool damaged_ = false;
  std::unique_ptr<void, int (*)(iconv_t)> converter_{nullptr, ::iconv_close};  // null for UTF-8
  std::uint64_t offset_ = 0;                                                   // of `undecoded_`
  std::string undecoded_;
  std::string decoded_;
  std::size_t delivered_ = 0;
};

}  // namespace

std::optional<std::size_t> start_of_plain_text(std::string_view start) {
  if (start.starts_with("\x1f\x8b") || has_utf16_mark(start) || binary_format(start) != nullptr) {
    return std::nullopt;
  }
  return start.starts_with(utf8_mark) ? utf8_mark.size() : 0;
}

std::unique_ptr<ByteSource> as_utf8(std::unique_ptr<ByteSource> source, std::string name) {
  return std::make_unique<Utf8>(std::move(source), std::move(name));
}

}  // namespace weir::detail
