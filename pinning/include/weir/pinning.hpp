// Which CPUs a process may use, and how a thread is bound to them. CPUs go by their OS numbers, as
// in taskset. Any thread may call any of these.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weir {

/// The CPUs that taskset, the cpuset or a launcher left to this process, ascending.
/// `bind_this_thread` does not narrow them, even on the main thread.
std::vector<unsigned> allowed_cpus();

/// Reads a list such as "0-3,8" or "0-14:2". The result is ascending, without repeats, and never
/// empty. Throws std::invalid_argument with the place and the cause.
std::vector<unsigned> parse_cpu_list(std::string_view text);

/// Writes CPUs, given in any order, in the form that `parse_cpu_list` reads.
std::string format_cpu_list(std::vector<unsigned> cpus);

/// Binds the calling thread and reads the binding back. Throws std::invalid_argument for a CPU
/// that is not allowed, and std::runtime_error if the system did anything but what was asked.
void bind_this_thread(unsigned cpu);
void bind_this_thread(std::vector<unsigned> cpus);

/// The CPUs that the calling thread is bound to now, ascending.
std::vector<unsigned> this_thread_cpus();

}  // namespace weir
