#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "tests/support/temp_folder.h"

namespace rankmask {

// A child process with its output in files. It is killed at the end of the scope, or with the test.
class Process {
 public:
  // No shell is involved. `variables` are NAME=VALUE. The child's state folder is a fresh one, and
  // it inherits no token.
  explicit Process(const std::vector<std::string>& command,
                   const std::vector<std::string>& variables = {});
  ~Process();

  pid_t pid() const { return pid_; }
  std::string out() const { return folder_.Read("out"); }
  std::string err() const { return folder_.Read("err"); }

  bool Running();
  void Signal(int number);
  // The exit code, 128 plus the number of a signal, or -1 if it still runs after a long wait.
  int Wait();

 private:
  TempFolder folder_;
  pid_t pid_ = 0;
  std::optional<int> exit_code_;
};

}  // namespace rankmask
