#include "support/text.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <cstdio>
#include <memory>
#include <optional>

namespace weir::detail {
namespace {

struct Character {
  std::string_view bytes;
  std::optional<char32_t> code;  // none for a byte that starts no valid UTF-8 sequence
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {text.substr(0, 1), lead};

  thread_local const std::unique_ptr<void, int (*)(iconv_t)> converter(
      ::iconv_open("WCHAR_T", "UTF-8"), ::iconv_close);
  std::string bytes(text.substr(0, 4));
  wchar_t code = 0;
  char* in = bytes.data();
  char* out = reinterpret_cast<char*>(&code);
  std::size_t in_left = bytes.size();
  std::size_t out_left = sizeof code;
  ::iconv(converter.get(), &in, &in_left, &out, &out_left);
  if (out_left != 0 || code > 0x10FFFF) return {text.substr(0, 1), std::nullopt};
  return {text.substr(0, bytes.size() - in_left), static_cast<char32_t>(code)};
}

// Whether showing this character could move the cursor or reorder the text around it.
bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const Character character = first_character(text);
    visit(character);
    text.remove_prefix(character.bytes.size());
  }
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  for_each_character(text, [&](const Character& character) {
    if (character.code && !is_control(*character.code)) {
      result += character.bytes;
      return;
    }
    for (const char byte : character.bytes) result += fmt::format("\\x{:02x}", byte & 0xFF);
  });
  return result;
}

std::string quoted_excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  return fmt::format("'{}{}'", printable(text.substr(0, longest)),
                     text.size() > longest ? "..." : "");
}

void note(std::string_view text) { std::fprintf(stderr, "weir: %s\n", printable(text).c_str()); }

std::string html_escaped(std::string_view text) {
  constexpr std::string_view markup = "&<>\"'";
  std::string result;
  for (const char byte : printable(text)) {
    if (markup.find(byte) == std::string_view::npos) {
      result += byte;
    } else {
      result += fmt::format("&#{};", static_cast<int>(byte));
    }
  }
  return result;
}

std::string with_unicode_escapes(std::string_view text) {
  std::string result;
  for_each_character(text, [&](const Character& character) {
    const unsigned code = character.code.value_or(0xFFFD);
    result += is_control(code) ? fmt::format("\\u{:04x}", code) : std::string(character.bytes);
  });
  return result;
}

}  // namespace weir::detail
