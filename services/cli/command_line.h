#pragma once

namespace rankmask {

// Runs the command that the arguments name. Returns the exit code: 0 for success, 1 if the command
// failed and 2 for a mistake in the arguments. Either failure prints one line on stderr.
int RunCommandLine(int argc, char** argv);

}  // namespace rankmask
