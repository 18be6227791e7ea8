// Runs something when a std::stop_token fires. libc++ before version 20 has no such token by
// default, and the calls that take one are then left out.
#pragma once

#include <version>

#if defined(__cpp_lib_jthread)
#include <stop_token>
#endif

#include <utility>

namespace weir::detail {

class StopRequest {
 public:
  StopRequest() = default;
  StopRequest(const StopRequest&) = delete;
  StopRequest& operator=(const StopRequest&) = delete;
  virtual ~StopRequest() = default;

  virtual bool has_fired() const noexcept = 0;
};

#if defined(__cpp_lib_jthread)
/// Its destructor waits for a `wake` that is running on another thread.
template <class Wake>
class WakeOnStop final : public StopRequest {
 public:
  WakeOnStop(std::stop_token token, Wake wake)
      : token_(std::move(token)), callback_(token_, std::move(wake)) {}

  bool has_fired() const noexcept override { return token_.stop_requested(); }

 private:
  std::stop_token token_;
  std::stop_callback<Wake> callback_;
};
#endif

}  // namespace weir::detail
