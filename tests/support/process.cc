#include "tests/support/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "tests/support/wait.h"

namespace rankmask {

Process::Process(const std::vector<std::string>& command,
                 const std::vector<std::string>& variables) {
  std::vector<std::string> words = {"/usr/bin/env", "RANKMASK_TOKEN=", "RANKMASK_READ_TOKEN=",
                                    "RANKMASK_ADMIN_TOKEN=", "XDG_STATE_HOME=" + folder_.path()};
  words.insert(words.end(), variables.begin(), variables.end());
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char*> argv(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
  const std::string out_file = folder_.Write("out", "");
  const std::string err_file = folder_.Write("err", "");

  pid_ = vfork();  // NOLINT: fork would run gRPC's handlers, and posix_spawn has no death signal.
  if (pid_ < 0) throw std::runtime_error("cannot start " + command.at(0));
  if (pid_ > 0) return;
  // NOLINTBEGIN: these are plain system calls.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(open(out_file.c_str(), O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
  dup2(open(err_file.c_str(), O_WRONLY | O_CLOEXEC), STDERR_FILENO);
  execv(argv[0], argv.data());
  // NOLINTEND
  _exit(127);
}

Process::~Process() {
  Signal(SIGKILL);
  Wait();
}

bool Process::Running() {
  int status = 0;
  if (!exit_code_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !exit_code_;
}

void Process::Signal(int number) {
  if (Running()) kill(pid_, number);
}

int Process::Wait() {
  return WaitFor([this] { return !Running(); }, std::chrono::seconds(120)) ? exit_code_.value_or(-1)
                                                                           : -1;
}

}  // namespace rankmask
