#pragma once

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <sstream>

#include "tests/support/clips.h"
#include "tests/support/process.h"

namespace rankmask {

using Json = nlohmann::json;

struct Outcome {
  int exit_code;
  std::string out;
  std::string err;
};

inline Outcome Finish(Process& process) { return {process.Wait(), process.out(), process.err()}; }

inline Outcome Rankmask(Arguments arguments) {
  arguments.insert(arguments.begin(), RANKMASK_PROGRAM);
  Process process(arguments);
  return Finish(process);
}

inline std::vector<std::string> Lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

// For a command that must succeed and print one line of JSON.
inline Json JsonFrom(const Arguments& arguments) {
  const Outcome outcome = Rankmask(arguments);
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_EQ(Lines(outcome.out).size(), 1);
  return Json::parse(outcome.out);
}

inline void ExpectRefusal(const Arguments& arguments, const std::string& cause) {
  SCOPED_TRACE(::testing::PrintToString(arguments));
  const Outcome outcome = Rankmask(arguments);
  EXPECT_THAT(outcome.exit_code, ::testing::AnyOf(1, 2));
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(Lines(outcome.err), ::testing::ElementsAre(::testing::HasSubstr(cause)));
}

}  // namespace rankmask
