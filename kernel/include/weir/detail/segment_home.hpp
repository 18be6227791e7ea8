// One end's hold on a shared-memory segment, and the life of a segment's name.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <utility>

#include "weir/detail/channel_end.hpp"
#include "weir/detail/segment_file.hpp"

namespace weir::detail {

class SegmentHome final : public Home {
 public:
  /// Claims an end of a segment that has no name.
  static std::shared_ptr<Home> claim(const SegmentFile& inherited, const SegmentHeader& header,
                                     Side side) {
    auto home = std::make_shared<SegmentHome>(inherited.reopen(), header, side);
    home->claim();
    return home;
  }

  /// Claims an end of the segment with this name. Makes a new one if there is none, or if the one
  /// that has the name is of no more use to anybody who could come for it.
  static std::shared_ptr<Home> open(const std::string& name, const SegmentHeader& wanted,
                                    mode_t permissions, Side side) {
    const std::string path = path_of(name);
    for (;;) {
      auto file = std::make_unique<SegmentFile>(name, SegmentFile::Children::close,
                                                [&] { return open_or_create(path, permissions); });
      if (file->status().st_uid != ::geteuid() && (permissions & (S_IRWXG | S_IRWXO)) == 0) {
        refuse_segment(name, "it belongs to another user");
      }
      file->lock(SegmentLock::setup);
      if (file->status().st_nlink == 0) continue;  // removed while this process waited
      const bool is_new = file->status().st_size == 0;
      if (is_new) create(*file, wanted, permissions);

      const SegmentHeader found = file->read_header();
      if (found.complete == 0) {
        remove(*file);
        continue;
      }
      auto home = std::make_shared<SegmentHome>(std::move(file), found, side);
      if (!is_new && home->is_spent()) {
        remove(*home->file_);
        continue;
      }
      check_agreement(found, wanted, name);
      home->claim();
      home->named_ = true;
      home->file_->unlock(SegmentLock::setup);
      return home;
    }
  }

  SegmentHome(std::unique_ptr<SegmentFile> file, const SegmentHeader& header, Side side)
      : file_(std::move(file)), memory_(file_->map(header.segment_bytes())), side_(side) {
    edge = {memory_.get() + segment_alignment, header.layout()};
    hints = &front().hints;
    scope = Scope::processes;
  }

  /// The last to leave takes the name away, unless a receiver is still to come.
  ~SegmentHome() override {
    if (!named_ || !is_ours()) return;
    try {
      file_->lock(SegmentLock::setup);
      file_->unlock(lock_of(side_));
      if (!is_held(opposite(side_)) && !awaits_receiver() && file_->status().st_nlink != 0) {
        remove(*file_);
      }
    } catch (const ChannelError&) {
      return;  // the name stays, as after a crash, and the next `open` deals with it
    }
  }

  bool is_ours() const noexcept override { return file_->descriptor() >= 0; }

  bool peer_is_gone() override {
    if (!is_ours()) refuse_segment(file_->name(), "this end was claimed before a fork, not after");
    const Clock::time_point now = Clock::now();
    if (now < next_check_) return false;
    next_check_ = now + time_between_checks;
    // In this order, because a claim takes its lock, then marks it, and only then drops its handle.
    const bool may_come = named_ || file_->is_locked(SegmentLock::handle);
    return is_claimed(opposite(side_)) ? !is_held(opposite(side_)) : !may_come;
  }

 private:
  static constexpr std::chrono::milliseconds time_between_checks{20};
  static constexpr std::size_t max_name = 200;

  static std::string path_of(const std::string& name) {
    const std::string bare = name.substr(name.starts_with('/') ? 1 : 0);
    if (bare.empty() || bare.size() > max_name || bare == "." || bare == ".." ||
        bare.find_first_of(std::string("/\0", 2)) != std::string::npos) {
      throw std::invalid_argument(segment_message(
          name, "a name has 1 to " + std::to_string(max_name) + " characters, and no '/' inside"));
    }
    return '/' + bare;
  }

  // Under fs.protected_regular, O_CREAT alone refuses a file that another user has shared.
  static int open_or_create(const std::string& path, mode_t permissions) {
    for (;;) {
      const int found = ::shm_open(path.c_str(), O_RDWR, 0);
      if (found >= 0 || errno != ENOENT) return found;
      const int made = ::shm_open(path.c_str(), O_RDWR | O_CREAT | O_EXCL, permissions);
      if (made >= 0 || errno != EEXIST) return made;
    }
  }

  static void create(const SegmentFile& file, const SegmentHeader& header, mode_t permissions) {
    try {
      file.initialise(header, permissions);
    } catch (const ChannelError&) {
      remove(file);
      throw;
    }
  }

  // Under the setup lock, which keeps the name on this file.
  static void remove(const SegmentFile& file) {
    if (::shm_unlink(path_of(file.name()).c_str()) != 0 && errno != ENOENT) {
      file.fail("cannot remove what an earlier run left");
    }
  }

  SegmentFront& front() const {
    return *std::launder(reinterpret_cast<SegmentFront*>(memory_.get()));
  }

  Atomic<std::uint32_t>& claimed(Side side) const {
    return front().claimed[static_cast<std::size_t>(side)];
  }

  bool is_claimed(Side side) const { return claimed(side).load() != 0; }
  bool is_held(Side side) const { return file_->is_locked(lock_of(side)); }
  bool has_closed(Side side) const {
    return (party(opposite(side)).notices->load() & peer_has_closed) != 0;
  }
  bool has_left(Side side) const {
    return is_claimed(side) && (has_closed(side) || !is_held(side));
  }

  // The sender has closed before any receiver came.
  bool awaits_receiver() const { return has_closed(Side::sender) && !is_claimed(Side::receiver); }

  bool is_spent() const {
    // A creator claims its end before it drops the setup lock, so this one has crashed.
    if (!is_claimed(Side::sender) && !is_claimed(Side::receiver)) return true;
    if (awaits_receiver()) {
      const EndWords& sender = edge.words().sender;
      return side_ == Side::sender && sender.position.load() == 0 && sender.signals.load() == 0;
    }
    return has_left(side_) || (has_left(opposite(side_)) && !is_claimed(side_));
  }

  void claim() const {
    if (file_->try_lock(lock_of(side_)) && claimed(side_).exchange(1) == 0) return;
    if (side_ == Side::sender && awaits_receiver()) {
      refuse_segment(
          file_->name(),
          "it holds an earlier sender's stream: receive that, or remove it from /dev/shm");
    }
    refuse_segment(file_->name(), side_ == Side::sender ? "its sender is already claimed"
                                                        : "its receiver is already claimed");
  }

  std::unique_ptr<SegmentFile> file_;
  SegmentMapping memory_;
  Side side_;
  bool named_ = false;
  Clock::time_point next_check_;
};

}  // namespace weir::detail
