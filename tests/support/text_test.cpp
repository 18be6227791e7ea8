#include "support/text.hpp"

#include <doctest/doctest.h>

#include "support/json.hpp"

using namespace weir::detail;

TEST_CASE("a terminal gets no control character and no broken UTF-8") {
  CHECK(printable("caf\xc3\xa9 \xf0\x9f\x8c\x8a") == "caf\xc3\xa9 \xf0\x9f\x8c\x8a");
  CHECK(printable("\x1b[2J\n") == "\\x1b[2J\\x0a");
  CHECK(printable("\xf4\x90\x80\x80\xe9z") == "\\xf4\\x90\\x80\\x80\\xe9z");
  CHECK(printable("\xc2\x9b") == "\\xc2\\x9b");
  CHECK(printable("\xc0\xaf \xed\xa0\x80 \xe2\x82") == "\\xc0\\xaf \\xed\\xa0\\x80 \\xe2\\x82");
}

TEST_CASE("a long text is cut short in a message") {
  CHECK(quoted_excerpt("word") == "'word'");
  CHECK(quoted_excerpt(std::string(61, 'a')) == "'" + std::string(60, 'a') + "...'");
}

TEST_CASE("markup stays text in HTML") {
  CHECK(html_escaped("<a b='&\">") == "&#60;a b=&#39;&#38;&#34;&#62;");
}

TEST_CASE("any bytes make a valid JSON string") {
  CHECK(json_quoted(std::string("a\"\\\0\xff", 5)) == "\"a\\\"\\\\\\u0000\xef\xbf\xbd\"");
  CHECK(json_quoted("\x7f\xc2\x9b,\n") == R"("\u007f\u009b,\n")");
}
