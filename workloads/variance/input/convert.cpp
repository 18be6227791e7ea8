#include "workloads/variance/input/convert.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstring>
#include <limits>

#include "workloads/variance/input/table/number.hpp"

namespace weir::variance {
namespace {

enum class Boolean : std::uint8_t {};
enum class Half : std::uint16_t {};

template <class T>
double rounded(T value) {
  return static_cast<double>(value);
}
double rounded(Boolean value) { return value == Boolean{} ? 0 : 1; }
double rounded(TableValue value) { return value.rounded; }

double rounded(Half value) {
  const auto bits = static_cast<std::uint64_t>(value);
  const std::uint64_t magnitude = bits & 0x7FFF;
  const double normal = std::bit_cast<double>((magnitude << 42) + (std::uint64_t{1023 - 15} << 52));
  const double result = magnitude < 0x0400    ? static_cast<double>(magnitude) * 0x1p-24
                        : magnitude < 0x7C00  ? normal
                        : magnitude == 0x7C00 ? std::numeric_limits<double>::infinity()
                                              : std::numeric_limits<double>::quiet_NaN();
  return bits == magnitude ? result : -result;
}

/// The types that hold more digits than a double.
template <class T>
concept Wide = (std::integral<T> && sizeof(T) == 8) || std::same_as<T, long double> ||
               std::same_as<T, TableValue>;

// A dataset that starts under 2^52 and reaches an integer that a double rounds spans over 2^52,
// beside which the rounding is nothing. So ordinary integers keep their values, zeros included.
template <Wide T>
bool is_origin(T first) {
  if constexpr (std::same_as<T, long double>) return std::isfinite(first);
  return std::abs(rounded(first)) >= 0x1p52 && std::abs(rounded(first)) <= 0x1p64;
}

template <std::integral T>
double difference(T value, T origin) {
  const auto distance = static_cast<std::uint64_t>(std::max(value, origin)) -
                        static_cast<std::uint64_t>(std::min(value, origin));
  return value < origin ? -rounded(distance) : rounded(distance);
}
double difference(long double value, long double origin) { return rounded(value - origin); }
double difference(TableValue value, TableValue origin) {
  return (value.rounded - origin.rounded) + (value.remainder - origin.remainder);
}

template <class T, std::size_t Size, bool Swapped>
T load(const char* from) {
  std::array<char, std::max(Size, sizeof(T))> bytes{};
  if constexpr (Swapped) {
    std::reverse_copy(from, from + Size, bytes.begin());
  } else {
    std::memcpy(bytes.data(), from, Size);
  }
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

/// Converts consecutive elements of one type. Returns how many values it wrote.
class Converter {
 public:
  virtual ~Converter() = default;
  virtual std::size_t convert(std::string_view elements, double* values, double cut) = 0;

  void start_dataset() { at_start_ = true; }

 protected:
  bool at_start_ = true;
};

template <class T, std::size_t Size, bool Swapped>
class ConverterOf final : public Converter {
 public:
  std::size_t convert(std::string_view elements, double* values, double cut) override {
    std::size_t count = 0;
    for (std::size_t i = 0; i < elements.size() / Size; ++i) {
      T value = load<T, Size, Swapped>(elements.data() + i * Size);
      if constexpr (std::same_as<T, TableValue>) {
        if (value.is_missing()) continue;
      }
      if constexpr (Wide<T>) {
        if (std::abs(rounded(value)) < cut) value = T{};
        if (at_start_) {
          at_start_ = false;
          shifted_ = is_origin(value);
          origin_ = value;
        }
        values[count++] = shifted_ ? difference(value, origin_) : rounded(value);
      } else {
        values[count++] = std::abs(rounded(value)) < cut ? 0 : rounded(value);
      }
    }
    return count;
  }

 private:
  bool shifted_ = false;
  T origin_{};
};

template <class T, std::size_t Size = sizeof(T)>
std::unique_ptr<Converter> converter_of(ElementType type) {
  if constexpr (Size > 1) {
    if (type.swapped) return std::make_unique<ConverterOf<T, Size, true>>();
  }
  return std::make_unique<ConverterOf<T, Size, false>>();
}

template <class T1, class T2, class T4, class T8>
std::unique_ptr<Converter> converter_by_size(ElementType type) {
  if (type.size == 1) return converter_of<T1>(type);
  if (type.size == 2) return converter_of<T2>(type);
  return type.size == 4 ? converter_of<T4>(type) : converter_of<T8>(type);
}

std::unique_ptr<Converter> converter_for(ElementType type) {
  using Kind = ElementType::Kind;
  if (type.kind == Kind::table) return converter_of<TableValue>({});
  if (type.kind == Kind::integer) {
    return converter_by_size<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(type);
  }
  if (type.kind == Kind::natural) {
    return converter_by_size<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(type);
  }
  if (type.size == 12) return converter_of<long double, 12>(type);
  if (type.size == 16) return converter_of<long double, 16>(type);
  return converter_by_size<Boolean, Half, float, double>(type);
}

class Converted final : public Datasets {
 public:
  Converted(std::unique_ptr<Chunks> rows, ElementType type, double cut,
            std::optional<std::uint64_t> length)
      : rows_(std::move(rows)),
        converter_(converter_for(type)),
        size_(type.size),
        in_place_(type == ElementType{} && cut == 0),
        cut_(cut),
        length_(length) {}

  Piece next() override {
    if (chunk_.bytes.empty()) {
      chunk_ = rows_->next();
      if (!chunk_.has_bytes()) return chunk_.as_piece();
    }
    const bool straddles = split_size_ > 0 || chunk_.bytes.size() < size_;
    const std::span<const double> values = straddles ? join_element() : whole_elements();
    const bool ends = chunk_.ends_row && chunk_.bytes.empty();
    if (ends) converter_->start_dataset();
    return Piece::of(values, ends, length_);
  }

 private:
  std::string_view take(std::size_t most) {
    const std::string_view taken = chunk_.bytes.substr(0, most);
    chunk_.bytes.remove_prefix(taken.size());
    return taken;
  }

  std::span<const double> convert(std::string_view elements) {
    return {values_.data(), converter_->convert(elements, values_.data(), cut_)};
  }

  std::span<const double> whole_elements() {
    const char* start = chunk_.bytes.data();
    if (in_place_ && reinterpret_cast<std::uintptr_t>(start) % alignof(double) == 0) {
      const std::size_t count = chunk_.bytes.size() / sizeof(double);
      take(count * sizeof(double));
      return {reinterpret_cast<const double*>(start), count};
    }
    return convert(take(std::min(chunk_.bytes.size() / size_, values_.size()) * size_));
  }

  std::span<const double> join_element() {
    split_size_ += take(size_ - split_size_).copy(&split_[split_size_], size_);
    if (split_size_ < size_) return {};
    split_size_ = 0;
    return convert({split_.data(), size_});
  }

  std::unique_ptr<Chunks> rows_;
  std::unique_ptr<Converter> converter_;
  std::size_t size_;
  bool in_place_;
  double cut_;
  std::optional<std::uint64_t> length_;

  Chunk chunk_;
  std::array<char, 16> split_{};  // an element that lies across chunks
  std::size_t split_size_ = 0;
  alignas(64) std::array<double, 2048> values_{};
};

}  // namespace

std::unique_ptr<Datasets> converted(std::unique_ptr<Chunks> rows, ElementType type, double cut,
                                    std::optional<std::uint64_t> length) {
  return std::make_unique<Converted>(std::move(rows), type, cut, length);
}

}  // namespace weir::variance
