// Every short sequence of openings, closings and crashes, against the manual's table of the life of
// a name.
#include <deque>
#include <vector>

#include "tests/kernel/shared.hpp"

namespace weir::test {
namespace {

enum class Event { open, pass, close, fail, die };

struct Step {
  bool of_sender;
  Event event;
};

class NameModel {
 public:
  using Presence = detail::Presence;
  static constexpr Presence absent = Presence::absent, open = Presence::open,
                            closed = Presence::closed, failed = Presence::failed,
                            died = Presence::died;

  detail::Presence& end(bool is_sender) { return is_sender ? sender_ : receiver_; }
  bool has_live_end() const { return sender_ == open || receiver_ == open; }

  /// What the name is kept for when no end lives.
  bool waits(bool for_sender) const {
    if (receiver_ == closed || (for_sender && std::ranges::none_of(queue_, is_item))) return false;
    if (queue_.size() == (is_told_ ? 1 : 0)) return false;
    if (sender_ == closed) return true;
    if (sender_ == failed) return receiver_ != failed;
    return receiver_ == absent &&
           std::any_of(queue_.begin() + is_told_, queue_.end(),
                       [](int entry) { return entry == mark(closed) || entry == mark(failed); });
  }

  void come(bool is_sender) {
    if (!has_live_end() && !waits(is_sender)) *this = {};
    if (is_sender && receiver_ != open) receiver_ = absent;
    if (!is_sender && is_told_) pass_end();
    if (!is_sender) came_late_ = sender_ != open && sender_ != absent;
    end(is_sender) = open;
  }

  void leave(bool is_sender, detail::Presence how) {
    end(is_sender) = how;
    if (is_sender) return queue_.push_back(mark(how));
    const auto ends = std::ssize(queue_) - std::ranges::count_if(queue_, is_item);
    const bool met_latest = ends == (sender_ == open || sender_ == absent ? 0 : 1);
    if (how != died && (!met_latest || (how == failed && came_late_))) receiver_ = absent;
  }

  bool push(int item) {
    const bool succeeds = receiver_ == open || receiver_ == absent;
    if (succeeds) queue_.push_back(item);
    return succeeds;
  }

  /// An item, 0 for an empty channel, or the `mark` of a stream's end.
  int take() {
    if (is_told_ && (queue_.size() > 1 || sender_ == open)) pass_end();
    const int next = queue_.empty() ? 0 : queue_.front();
    is_told_ = next < 0;
    if (next > 0) queue_.pop_front();
    return next == mark(failed) ? mark(died) : next;
  }

  static int mark(detail::Presence how) { return -static_cast<int>(how); }

 private:
  static bool is_item(int entry) { return entry > 0; }

  void pass_end() {
    queue_.pop_front();
    is_told_ = false;
    if (queue_.empty() && sender_ != open) sender_ = absent;
  }

  detail::Presence sender_ = absent;
  detail::Presence receiver_ = absent;
  std::deque<int> queue_;
  bool is_told_ = false;  // of the end at the front
  bool came_late_ = false;
};

class NameTwins {
 public:
  void play(Step step) {
    if (step.event == Event::open) {
      step.of_sender ? void(tx_ = open_sender<int>(name_.text, {.capacity = 16}))
                     : void(rx_ = open_receiver<int>(name_.text, {.capacity = 16}));
      model_.come(step.of_sender);
    } else if (step.event == Event::pass) {
      step.of_sender ? push() : take();
    } else {
      step.of_sender ? leave(tx_, step) : leave(rx_, step);
    }
  }

  void check_rest() {
    if (model_.end(false) != detail::Presence::open) play({false, Event::open});
    for (int i = 0; i < 12; ++i) take();
  }

 private:
  void push() {
    (void)tx_.connected();  // so that it knows of a death
    ++item_;
    REQUIRE(tx_.try_push(item_) == model_.push(item_));
  }

  void take() {
    (void)rx_.connected();
    const std::optional<int> item = rx_.try_pop();
    const Status status = item ? Status::open : rx_.status();
    const int end = NameModel::mark(status == Status::closed ? NameModel::closed : NameModel::died);
    REQUIRE(item.value_or(status == Status::open ? 0 : end) == model_.take());
  }

  void leave(auto& end, Step step) {
    if (step.event == Event::die) {
      crash(end);
      return model_.leave(step.of_sender, NameModel::died);
    }
    detail::Access::end_of(end).close(step.event == Event::fail);
    model_.leave(step.of_sender, step.event == Event::fail ? NameModel::failed : NameModel::closed);
    REQUIRE(name_.exists() == (model_.has_live_end() || model_.waits(false)));
  }

  Name name_;
  NameModel model_;
  Sender<int> tx_;
  Receiver<int> rx_;
  int item_ = 0;
};

// Returns how many sequences it has played.
int play_all(std::vector<Step>& steps, int more) {
  if (more == 0) {
    std::string text;
    for (const Step step : steps) {
      text += std::string(step.of_sender ? "tx " : "rx ") +
              std::array{"opens, ", "passes, ", "closes, ", "fails, ", "dies, "}[int(step.event)];
    }
    INFO(text);
    NameTwins twins;
    for (const Step step : steps) twins.play(step);
    twins.check_rest();
    return 1;
  }
  int count = 0;
  for (const bool of_sender : {true, false}) {
    bool is_open = false;
    for (const Step step : steps) {
      if (step.of_sender == of_sender) is_open = step.event <= Event::pass;
    }
    for (const Event event : {Event::open, Event::pass, Event::close, Event::fail, Event::die}) {
      if (is_open == (event == Event::open)) continue;
      steps.push_back({of_sender, event});
      count += play_all(steps, more - 1);
      steps.pop_back();
    }
  }
  return count;
}

TEST_CASE("a name lives as the manual's table says, in every short sequence of events") {
  const int more = is_long_form() ? 7 : 5;
  std::vector<Step> steps;
  CHECK(play_all(steps, more) > 800);
  steps = {{true, Event::open}, {true, Event::pass}, {true, Event::pass}, {true, Event::close}};
  CHECK(play_all(steps, more) > 800);
}

}  // namespace
}  // namespace weir::test
