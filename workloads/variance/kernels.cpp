#include "workloads/variance/kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

// SSSE3 adds nothing to these loops, and vectors of no fixed size cannot be kept in an array.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "workloads/variance/kernels.cpp"
#include <hwy/foreach_target.h>  // compiles this file once for each target

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weir::variance::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::ScalableTag<double>;
using Words = hn::RebindToUnsigned<Doubles>;
using Vector = hn::Vec<Doubles>;
constexpr Doubles doubles;
constexpr Words words;
constexpr std::size_t width = hn::MaxLanes(doubles);

// Value i of a block is added to running sum i % stripes whatever the vector's width, which is why
// every target rounds alike.
constexpr std::size_t stripes = 16;
constexpr std::size_t vectors = stripes / width;

// With this limit, one comparison drops both the zeros and what is under the cut.
HWY_INLINE Vector limit_for(double cut) {
  return hn::Set(doubles, std::max(cut, std::numeric_limits<double>::denorm_min()));
}

// The first `count` values, which may be none or more than fit, and zeros in the other lanes.
HWY_INLINE Vector load_first(const double* values, std::size_t count) {
#if HWY_MEM_OPS_MIGHT_FAULT
  HWY_ALIGN std::array<double, width> lanes{};
  for (std::size_t i = 0; i < width; ++i) lanes[i] = i < count ? values[i] : 0;
  return hn::Load(doubles, lanes.data());
#else
  return hn::MaskedLoad(hn::FirstN(doubles, count), doubles, values);
#endif
}

class StripedSum {
 public:
  HWY_INLINE StripedSum() {
    for (Vector& part : parts_) part = hn::Zero(doubles);
  }

  HWY_INLINE void add(std::size_t part, Vector terms) {
    parts_[part] = hn::Add(parts_[part], terms);
  }

  // Folds the upper half of the stripes onto the lower, until one is left.
  HWY_INLINE double total() {
    for (std::size_t half = vectors / 2; half > 0; half /= 2) {
      for (std::size_t i = 0; i < half; ++i) add(i, parts_[i + half]);
    }
    return fold(doubles, parts_[0]);
  }

 private:
  template <class D>
  static HWY_INLINE double fold(D tag, hn::Vec<D> lanes) {
    if constexpr (hn::MaxLanes(D()) == 1) {
      return hn::GetLane(lanes);
    } else {
      const hn::Half<decltype(tag)> half;
      return fold(half, hn::Add(LowerHalf(half, lanes), UpperHalf(half, lanes)));
    }
  }

  Vector parts_[vectors];
};

struct Sums {
  double sum;
  double squares;
};

// Both sums of `prepare(z) - prepare(first z)`. The compiler drops the one that a caller ignores.
template <class Prepare>
HWY_INLINE Sums sum_block(std::span<const double> block, Prepare prepare) {
  const Vector shift = prepare(hn::Set(doubles, block.front()));
  StripedSum sum;
  StripedSum squares;
  std::size_t at = 0;
  for (; at + stripes <= block.size(); at += stripes) {
#pragma GCC unroll 16
    for (std::size_t part = 0; part < vectors; ++part) {
      const Vector away = hn::Sub(prepare(hn::LoadU(doubles, &block[at + part * width])), shift);
      sum.add(part, away);
      squares.add(part, hn::Mul(away, away));
    }
  }
#pragma GCC unroll 16
  for (std::size_t part = 0; part < vectors; ++part) {
    const std::size_t from = std::min(at + part * width, block.size());
    const std::size_t left = block.size() - from;
    const Vector values = prepare(load_first(block.data() + from, left));
    const Vector away = hn::IfThenElseZero(hn::FirstN(doubles, left), hn::Sub(values, shift));
    sum.add(part, away);
    squares.add(part, hn::Mul(away, away));
  }
  return {sum.total(), squares.total()};
}

struct AsIs {
  HWY_INLINE Vector operator()(Vector values) const { return values; }
};

struct Cut {
  Vector limit;
  HWY_INLINE Vector operator()(Vector values) const {
    return hn::IfThenZeroElse(hn::Lt(hn::Abs(values), limit), values);
  }
};

// For a block whose sums overflowed. Scaling by a power of two loses only terms far too small to
// count beside the one that overflowed.
struct ScaledDown {
  static constexpr double factor = 0x1p-600;
  Cut cut;
  HWY_INLINE Vector operator()(Vector values) const {
    return hn::Mul(cut(values), hn::Set(doubles, factor));
  }
};

HWY_NOINLINE ShiftedSums huge_sums(std::span<const double> block, double cut) {
  constexpr Wide factor = ScaledDown::factor;
  const Sums sums = sum_block(block, ScaledDown{{limit_for(cut)}});
  return {sums.sum / factor, sums.squares / factor / factor};
}

Wide shifted_sum(std::span<const double> block) {
  const double sum = sum_block(block, AsIs{}).sum;
  return std::isfinite(sum) ? sum : huge_sums(block, 0).sum;
}

Wide shifted_squares(std::span<const double> block) {
  const double squares = sum_block(block, AsIs{}).squares;
  return std::isfinite(squares) ? squares : huge_sums(block, 0).squares;
}

ShiftedSums shifted_sums(std::span<const double> block, double cut) {
  const Sums sums = cut > 0 ? sum_block(block, Cut{limit_for(cut)}) : sum_block(block, AsIs{});
  return std::isfinite(sums.squares) ? ShiftedSums{sums.sum, sums.squares} : huge_sums(block, cut);
}

std::size_t filter(std::span<const double> values, double cut, double* out) {
  const Vector limit = limit_for(cut);
  std::size_t kept = 0;
  std::size_t at = 0;
#pragma GCC unroll 4
  for (; at + width <= values.size(); at += width) {
    const Vector lanes = hn::LoadU(doubles, &values[at]);
    const auto keep = hn::Not(hn::Lt(hn::Abs(lanes), limit));
    // A whole vector is stored, but never past the position that it was loaded from.
    hn::StoreU(hn::Compress(lanes, keep), doubles, out + kept);
    kept += hn::CountTrue(doubles, keep);
  }
  for (; at < values.size(); ++at) {
    out[kept] = values[at];
    kept += is_kept(values[at], cut) ? 1 : 0;
  }
  return kept;
}

void apply_cut(std::span<const double> values, double cut, double* out) {
  const Cut apply{limit_for(cut)};
  std::size_t at = 0;
  for (; at + width <= values.size(); at += width) {
    hn::StoreU(apply(hn::LoadU(doubles, &values[at])), doubles, out + at);
  }
  for (; at < values.size(); ++at) out[at] = is_kept(values[at], cut) ? values[at] : 0;
}

void tag(std::span<const double> values, Token* out) {
  static_assert(std::bit_cast<double>(Token::item) == 0 && sizeof(Token) == 2 * sizeof(double));
  std::size_t at = 0;
  if constexpr (width > 1) {
    for (; at + width <= values.size(); at += width) {
      hn::StoreInterleaved2(hn::Zero(doubles), hn::LoadU(doubles, &values[at]), doubles,
                            reinterpret_cast<double*>(out + at));
    }
  }
  for (; at < values.size(); ++at) out[at] = {Token::item, values[at]};
}

std::size_t untag(std::span<const Token> tokens, double* out) {
  std::size_t at = 0;
  if constexpr (width > 1) {
    for (; at + width <= tokens.size(); at += width) {
      Vector tags;
      Vector values;
      hn::LoadInterleaved2(doubles, reinterpret_cast<const double*>(&tokens[at]), tags, values);
      hn::StoreU(values, doubles, out + at);
      const auto boundaries = hn::Ne(hn::BitCast(words, tags), hn::Set(words, Token::item));
      if (!hn::AllFalse(words, boundaries)) return at + hn::FindKnownFirstTrue(words, boundaries);
    }
  }
  for (; at < tokens.size() && tokens[at].tag == Token::item; ++at) out[at] = tokens[at].value;
  return at;
}

const char* vector_target() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace weir::variance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weir::variance {

HWY_EXPORT(filter);
HWY_EXPORT(apply_cut);
HWY_EXPORT(tag);
HWY_EXPORT(untag);
HWY_EXPORT(shifted_sum);
HWY_EXPORT(shifted_squares);
HWY_EXPORT(shifted_sums);
HWY_EXPORT(vector_target);

std::size_t filter(std::span<const double> values, double cut, double* out) {
  return HWY_DYNAMIC_DISPATCH(filter)(values, cut, out);
}

void apply_cut(std::span<const double> values, double cut, double* out) {
  HWY_DYNAMIC_DISPATCH(apply_cut)(values, cut, out);
}

void tag(std::span<const double> values, Token* out) { HWY_DYNAMIC_DISPATCH(tag)(values, out); }

std::size_t untag(std::span<const Token> tokens, double* out) {
  return HWY_DYNAMIC_DISPATCH(untag)(tokens, out);
}

Wide shifted_sum(std::span<const double> block) { return HWY_DYNAMIC_DISPATCH(shifted_sum)(block); }

Wide shifted_squares(std::span<const double> block) {
  return HWY_DYNAMIC_DISPATCH(shifted_squares)(block);
}

ShiftedSums shifted_sums(std::span<const double> block, double cut) {
  return HWY_DYNAMIC_DISPATCH(shifted_sums)(block, cut);
}

const char* vector_target() { return HWY_DYNAMIC_DISPATCH(vector_target)(); }

}  // namespace weir::variance
#endif
