#include "nvrtc/host_compiler.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <system_error>

#include "nvrtc/program.h"

namespace cuda_sim::nvrtc {
namespace {

std::vector<std::string> Split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0, end; start < text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    if (end > start) parts.emplace_back(text.substr(start, end - start));
  }
  return parts;
}

bool IsProgram(const std::string& path) {
  struct stat status;
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0;
}

std::string FindProgram(const std::string& name) {
  if (name.find('/') != name.npos) return IsProgram(name) ? name : "";
  const char* path = std::getenv("PATH");
  for (const std::string& folder : Split(path ? path : "/usr/bin:/bin", ':')) {
    if (IsProgram(folder + "/" + name)) return folder + "/" + name;
  }
  return "";
}

// Leaves out what would add host headers, translate the messages, or load a sanitizer into the compiler.
std::vector<std::string> Environment(const TemporaryFolder& folder) {
  std::vector<std::string> variables = {"LC_ALL=C", "TMPDIR=" + folder / ""};
  for (char** variable = environ; *variable; ++variable) {
    bool kept = true;
    for (const char* name : {"LC_ALL=", "TMPDIR=", "CPATH=", "CPLUS_INCLUDE_PATH=", "LD_PRELOAD="}) {
      kept &= !StartsWith(*variable, name);
    }
    if (kept) variables.push_back(*variable);
  }
  return variables;
}

std::vector<char*> Pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

HostCompiler::HostCompiler(const TemporaryFolder& folder) : folder_(folder) {
  // CXX is a path, which may hold spaces, or words such as "ccache g++".
  const char* chosen = std::getenv("CXX");
  if (chosen) command_ = IsProgram(chosen) ? std::vector<std::string>{chosen} : Split(chosen, ' ');
  if (command_.empty()) command_ = {"c++"};
  const std::string path = FindProgram(command_[0]);
  struct stat status;
  if (path.empty() || stat(path.c_str(), &status) != 0) {
    throw std::runtime_error("the simulator compiles kernels with a C++ compiler, and cannot find \"" + command_[0] +
                             "\". Install g++ or clang++, or set CXX to one.");
  }
  command_[0] = path;
  for (const std::string& word : command_) identity_ += word + " ";
  identity_ += std::to_string(status.st_size) + " " + std::to_string(status.st_mtime);
}

bool HostCompiler::Run(const std::vector<std::string>& arguments, std::string* output) const {
  std::vector<std::string> words = command_, environment = Environment(folder_);
  words.insert(words.end(), arguments.begin(), arguments.end());
  const std::string output_path = folder_ / "output";

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output_path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child;
  const int error =
      posix_spawn(&child, words[0].c_str(), &files, &attributes, Pointers(words).data(), Pointers(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + words[0]);

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot wait for " + words[0]);
  }
  if (WIFSIGNALED(status))
    throw std::runtime_error(words[0] + " was ended by signal " + std::to_string(WTERMSIG(status)));
  *output = ReadFile(output_path).value_or("");
  return WEXITSTATUS(status) == 0;
}

}  // namespace cuda_sim::nvrtc
