#include "bench/sweep/draw.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "support/descriptor.hpp"

namespace weir::bench {
namespace {

using detail::throw_system_error;

std::string package_path() {
  std::array<char, PATH_MAX> program{};
  if (readlink("/proc/self/exe", program.data(), program.size() - 1) < 0) {
    throw_system_error(errno, "cannot find this program's folder");
  }
  std::string folder = program.data();
  folder.erase(folder.rfind('/') + 1);
  for (const char* relative : {WEIR_PLOT_INSTALLED, WEIR_PLOT_BUILT}) {
    std::string path = folder + relative;
    if (access((path + "/__main__.py").c_str(), R_OK) == 0) return path;
  }
  throw std::runtime_error(
      fmt::format("the plotting package is missing from {}{}: install weir again", folder,
                  WEIR_PLOT_INSTALLED));
}

// The first python3 on PATH is often not the one that the system's matplotlib was installed for.
std::vector<std::string> interpreters() {
  const char* chosen = std::getenv("WEIR_PYTHON");
  if (chosen != nullptr && *chosen != '\0') return {chosen};
  const char* path = std::getenv("PATH");
  std::istringstream folders(std::string(path != nullptr ? path : "") + ":/usr/bin");
  std::vector<std::string> found;
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::string python = folder + "/python3";
    if (folder.starts_with('/') && access(python.c_str(), X_OK) == 0 &&
        std::find(found.begin(), found.end(), python) == found.end()) {
      found.push_back(python);
    }
  }
  return found;
}

std::vector<char*> argv_of(std::vector<std::string>& words) {
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  return argv;
}

bool can_draw(const std::string& python, const std::string& package) {
  std::vector<std::string> words{python, "-B", package, "check"};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, python.c_str(), &actions, nullptr, argv_of(words).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return false;

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace

std::optional<std::string> run_plotter(const std::vector<std::string>& arguments) {
  const std::string package = package_path();
  const std::vector<std::string> pythons = interpreters();
  const auto python = std::ranges::find_if(
      pythons, [&](const std::string& each) { return can_draw(each, package); });
  if (python == pythons.end()) {
    std::string tried;
    for (const std::string& each : pythons) tried += (tried.empty() ? "" : ", ") + each;
    return fmt::format(
        "found no python3 with matplotlib and SciPy (tried {}): install them (on Debian, "
        "python3-matplotlib and python3-scipy) or set WEIR_PYTHON to a Python that has them",
        tried.empty() ? "PATH" : tried);
  }

  if (std::fflush(stdout) != 0 && errno != EPIPE) {
    throw_system_error(errno, "cannot write to standard output");
  }
  std::vector<std::string> words{*python, "-B", "-Xutf8", package};
  words.insert(words.end(), arguments.begin(), arguments.end());
  execvp(python->c_str(), argv_of(words).data());
  throw_system_error(errno, "cannot start " + *python);
}

}  // namespace weir::bench
