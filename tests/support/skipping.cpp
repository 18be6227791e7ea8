// Cases of each kind, for skips_test.py to choose from.
#include <doctest/doctest.h>

TEST_CASE("passes") { CHECK(true); }
TEST_CASE("fails") { CHECK(false); }
TEST_CASE("returns early") { MESSAGE("skipped: no such device"); }
TEST_CASE("is decorated" * doctest::skip()) { CHECK(false); }
