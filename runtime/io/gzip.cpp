#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <new>
#include <stdexcept>
#include <vector>

#include "runtime/io/decoders.hpp"
#include "runtime/io/lookahead.hpp"

namespace weir::detail {
namespace {

class Gunzip final : public ByteSource {
 public:
  Gunzip(std::unique_ptr<ByteSource> source, std::string name)
      : source_(std::move(source)), name_(std::move(name)) {}

  ~Gunzip() override {
    if (format_ == Format::gzip) inflateEnd(&stream_);
  }

  ReadResult read(std::span<char> into) override {
    if (format_ == Format::unknown && !recognise()) return {ReadStatus::not_yet};
    if (format_ == Format::plain) return source_.read(into);

    while (damage_.empty()) {
      if (const std::size_t size = inflate_into(into)) return {ReadStatus::data, size};
      if (stream_.avail_in > 0 || !damage_.empty()) continue;
      const ReadResult result = source_.read(input_);
      if (result.status == ReadStatus::end && in_member_) {
        damage_ = fmt::format("gzip data is truncated at offset {}", received_);
      } else if (result.status != ReadStatus::data) {
        return result;
      }
      stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
      stream_.avail_in = static_cast<uInt>(result.size);
      received_ += result.size;
    }
    throw std::runtime_error(name_ + ": " + damage_);
  }

 private:
  static constexpr std::string_view signature = "\x1f\x8b\x08";

  enum class Format { unknown, plain, gzip };

  bool recognise() {
    const auto start =
        source_.start([](std::string_view bytes) { return is_proper_prefix(bytes, signature); });
    if (!start) return false;
    if (start->starts_with(signature) || *start == "\x1f\x8b") {
      constexpr int gzip_wrapper = 16;
      input_.resize(std::size_t{64} << 10);
      if (inflateInit2(&stream_, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
      format_ = Format::gzip;
    } else {
      format_ = Format::plain;
    }
    return true;
  }

  // Tapes and some archivers pad the last member with zeros.
  bool find_member() {
    for (; stream_.avail_in > 0 && *stream_.next_in == 0; --stream_.avail_in) ++stream_.next_in;
    return stream_.avail_in > 0;
  }

  std::size_t inflate_into(std::span<char> into) {
    in_member_ = in_member_ || find_member();
    if (!in_member_) return 0;
    const auto room = static_cast<uInt>(std::min(into.size(), std::size_t{1} << 30));
    stream_.next_out = reinterpret_cast<Bytef*>(into.data());
    stream_.avail_out = room;
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_STREAM_END) {
      inflateReset(&stream_);
      in_member_ = false;
    } else if (status != Z_OK && status != Z_BUF_ERROR) {
      damage_ =
          fmt::format("gzip data is damaged before offset {}: {}", received_ - stream_.avail_in,
                      stream_.msg != nullptr ? stream_.msg : zError(status));
    }
    return room - stream_.avail_out;
  }

  Lookahead source_;
  std::string name_;
  Format format_ = Format::unknown;
  z_stream stream_{};
  std::vector<char> input_;
  std::uint64_t received_ = 0;
  bool in_member_ = false;
  std::string damage_;
};

}  // namespace

std::unique_ptr<ByteSource> gunzipped(std::unique_ptr<ByteSource> source, std::string name) {
  return std::make_unique<Gunzip>(std::move(source), std::move(name));
}

}  // namespace weir::detail
