// The formats that people hand over as a log or a table, and that weir does not read.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace weir::detail {

struct RefusedFormat {
  std::string_view signature;  ///< its first bytes
  std::string_view cause;      ///< reads on from the file's name, and gives the remedy
  bool is_text = false;        ///< so a source of lines passes it on
};

inline constexpr auto refused_formats = std::to_array<RefusedFormat>({
    {{"\xff\xfe\0\0", 4}, "is UTF-32; save it as UTF-8"},
    {{"\0\0\xfe\xff", 4}, "is UTF-32; save it as UTF-8"},
    {"\xfd\x37zXZ", "is compressed with xz; pipe it through xzcat"},
    {"\x28\xb5\x2f\xfd", "is compressed with zstd; pipe it through zstdcat"},
    {"BZh91AY&", "is compressed with bzip2; pipe it through bzcat"},
    {"\x04\x22\x4d\x18", "is compressed with lz4; pipe it through lz4cat"},
    {"PK\x03\x04", "is a zip archive, such as .npz or .xlsx; unpack it, or save it as CSV"},
    {"\xd0\xcf\x11\xe0", "is an .xls workbook; save it as CSV"},
    {"\x89HDF\r\n", "is an HDF5 file; save the array as .npy"},
    {"PAR1\x15", "is a Parquet file; save it as CSV or .npy"},
    {"LPKSHHRH", "is a systemd journal; print it with journalctl --file"},
    {"SIMPLE  =", "is a FITS file; save the array as .npy", true},
    {"%%MatrixMarket", "is a MatrixMarket file; read it with scipy.io.mmread and save it as .npy",
     true},
});

/// The format of an input that starts with these bytes. Null if it is none of them.
inline const RefusedFormat* refused_format(std::string_view start) {
  const auto* const found = std::ranges::find_if(
      refused_formats, [&](const auto& format) { return start.starts_with(format.signature); });
  return found == refused_formats.end() ? nullptr : found;
}

}  // namespace weir::detail
