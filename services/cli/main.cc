#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "services/cli/command_line.h"

int main(int argc, char** argv) {
  // spdlog's own default is stdout, where a warning would land among the results.
  spdlog::set_default_logger(spdlog::stderr_logger_mt("rankmask"));
  return rankmask::RunCommandLine(argc, argv);
}
