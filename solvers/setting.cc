#include "solvers/setting.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "solvers/text.h"

namespace rankmask {
namespace {

// Keeps a message on one short line, whatever the user typed.
std::string Excerpt(std::string_view text) {
  constexpr size_t kLongest = 80;
  if (text.empty()) return "empty";
  return absl::Utf8SafeCEscape(std::string(text.substr(0, kLongest))) +
         (text.size() > kLongest ? "..." : "");
}

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

ValueRule<int> IntegerRule(int low, int high) {
  return {fmt::format("{} to {}", low, high),
          [=](std::string_view text) -> std::optional<int> {
            int value = 0;
            if (absl::SimpleAtoi(Normalised(text), &value) && value >= low && value <= high) {
              return value;
            }
            return std::nullopt;
          },
          [](int value) { return std::to_string(value); }};
}

ValueRule<double> NumberRule(double low, double high) {
  return {fmt::format("{} to {}", low, high),
          [=](std::string_view text) -> std::optional<double> {
            double value = 0;
            if (absl::SimpleAtod(Normalised(text), &value) && value >= low && value <= high) {
              return value;
            }
            return std::nullopt;
          },
          [](double value) { return fmt::format("{}", value); }};
}

ValueRule<double> NumberOrNeverRule(double low, double high) {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  const ValueRule<double> number = NumberRule(low, high);
  return {number.allowed + ", or never",
          [=](std::string_view text) {
            return Normalised(text) == "never" ? std::optional(kNever) : number.parse(text);
          },
          [=](double value) { return value == kNever ? "never" : number.format(value); }};
}

ValueRule<bool> SwitchRule() {
  return {"true or false",
          [](std::string_view text) -> std::optional<bool> {
            bool value = false;
            if (absl::SimpleAtob(Normalised(text), &value)) return value;
            return std::nullopt;
          },
          [](bool value) { return value ? "true" : "false"; }};
}

ValueRule<std::string> ChoiceRule(std::vector<std::string> choices) {
  std::string allowed = fmt::format("one of {}", fmt::join(choices, ", "));
  return {std::move(allowed),
          [choices = std::move(choices)](std::string_view text) -> std::optional<std::string> {
            const auto found = std::find(choices.begin(), choices.end(), Normalised(text));
            if (found == choices.end()) return std::nullopt;
            return *found;
          },
          [](const std::string& value) { return value; }};
}

absl::Status BadValueError(std::string_view key, std::string_view text, std::string_view allowed) {
  return absl::InvalidArgumentError(fmt::format("{} is {}; use {}", key, Excerpt(text), allowed));
}

absl::Status UnknownKeyError(std::string_view key, std::span<const std::string> known) {
  const std::string typed = Excerpt(key);
  // Leaving out a key's section is a commoner slip than any typo.
  const auto distance = [&](std::string_view candidate) {
    return std::min(EditDistance(typed, candidate),
                    EditDistance(typed, candidate.substr(candidate.rfind('.') + 1)));
  };
  const auto nearest =
      std::min_element(known.begin(), known.end(),
                       [&](const auto& a, const auto& b) { return distance(a) < distance(b); });
  return absl::InvalidArgumentError(typed + " is not a setting" +
                                    (known.empty() ? "" : "; the nearest is " + *nearest));
}

}  // namespace rankmask
