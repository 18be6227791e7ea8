// Runs a doctest suite for ctest, and tells it what was skipped. A case that cannot run either has
// the decorator doctest::skip(condition), or says MESSAGE("skipped: the reason") and returns.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <fstream>
#include <string_view>

namespace {

constexpr int nothing_could_run = 77;
int cases_run = 0;
int cases_skipped = 0;

void note_skip(const char* name, std::string_view reason) {
  ++cases_skipped;
  if (const char* notes = std::getenv("WEIR_SKIPPED_CASES")) {
    std::ofstream(notes, std::ios::app) << "Skipped: " << name << " (" << reason << ")\n";
  }
}

class SkipListener : public doctest::IReporter {
 public:
  explicit SkipListener(const doctest::ContextOptions&) {}

  void test_case_start(const doctest::TestCaseData& test) override {
    name_ = test.m_name;
    is_skipped_ = false;
  }
  void log_message(const doctest::MessageData& message) override {
    constexpr std::string_view mark = "skipped: ";
    const std::string_view text = message.m_string.c_str();
    if (!text.starts_with(mark)) return;
    note_skip(name_, text.substr(mark.size()));
    is_skipped_ = true;
  }
  void test_case_end(const doctest::CurrentTestCaseStats&) override {
    if (!is_skipped_) ++cases_run;
  }
  void test_case_skipped(const doctest::TestCaseData& test) override {
    // The others were left out by a filter.
    if (test.m_skip) note_skip(test.m_name, "it cannot run here");
  }

  void report_query(const doctest::QueryData&) override {}
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats&) override {}
  void test_case_reenter(const doctest::TestCaseData&) override {}
  void test_case_exception(const doctest::TestCaseException&) override {}
  void subcase_start(const doctest::SubcaseSignature&) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData&) override {}

 private:
  const char* name_ = "";
  bool is_skipped_ = false;
};

}  // namespace

REGISTER_LISTENER("skips", 1, SkipListener);

int main(int argc, char** argv) {
  const int status = doctest::Context(argc, argv).run();
  return status == 0 && cases_run == 0 && cases_skipped > 0 ? nothing_could_run : status;
}
