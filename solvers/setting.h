#pragma once

#include <absl/status/status.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace rankmask {

// How one kind of value is read from text and written back.
template <typename Value>
struct ValueRule {
  std::string allowed;  // Completes "use ...".
  std::function<std::optional<Value>(std::string_view)> parse;
  std::function<std::string(const Value&)> format;
};

// These rules ignore letter case and spaces around the value.
ValueRule<int> IntegerRule(int low, int high);
ValueRule<double> NumberRule(double low, double high);
// Also takes "never", as infinity.
ValueRule<double> NumberOrNeverRule(double low, double high);
ValueRule<bool> SwitchRule();
ValueRule<std::string> ChoiceRule(std::vector<std::string> choices);

// One field of an options struct, as text. YAML, --set, the API and the reference page all go
// through a table of these, so a setting is declared once. Its default is `get(Options{})`.
template <typename Options>
struct Setting {
  std::string key;
  std::string help;
  std::string allowed;
  std::function<bool(Options&, std::string_view)> set;  // False if the text is not allowed.
  std::function<std::string(const Options&)> get;
};

template <typename Options, typename Value>
Setting<Options> Declare(std::string key, Value Options::*field, ValueRule<Value> rule,
                         std::string help) {
  return {std::move(key), std::move(help), rule.allowed,
          [field, parse = rule.parse](Options& options, std::string_view text) {
            std::optional<Value> value = parse(text);
            if (!value) return false;
            options.*field = *std::move(value);
            return true;
          },
          [field, format = rule.format](const Options& options) { return format(options.*field); }};
}

// Adds the settings of a member struct to its owner's table, with `prefix` before each key.
template <typename Outer, typename Inner>
void AppendNested(std::vector<Setting<Outer>>& table, const std::string& prefix,
                  Inner Outer::*member, const std::vector<Setting<Inner>>& nested) {
  for (const Setting<Inner>& setting : nested) {
    table.push_back(
        {prefix + setting.key, setting.help, setting.allowed,
         [member, set = setting.set](Outer& outer, std::string_view text) {
           return set(outer.*member, text);
         },
         [member, get = setting.get](const Outer& outer) { return get(outer.*member); }});
  }
}

// Both messages start with the key, so a caller can put its own path in front.
// "max_rank is 99; use 0 to 8"
absl::Status BadValueError(std::string_view key, std::string_view text, std::string_view allowed);
// "max_rnak is not a setting; the nearest is max_rank"
absl::Status UnknownKeyError(std::string_view key, std::span<const std::string> known);

template <typename Options>
absl::Status ApplySetting(const std::vector<Setting<Options>>& table, std::string_view key,
                          std::string_view text, Options& options) {
  std::vector<std::string> known;
  for (const Setting<Options>& setting : table) {
    if (setting.key == key) {
      return setting.set(options, text) ? absl::OkStatus()
                                        : BadValueError(key, text, setting.allowed);
    }
    known.push_back(setting.key);
  }
  return UnknownKeyError(key, known);
}

// Checks options that code filled in directly.
template <typename Options>
absl::Status CheckSettings(const std::vector<Setting<Options>>& table, Options options) {
  for (const Setting<Options>& setting : table) {
    const std::string text = setting.get(options);
    if (!setting.set(options, text)) return BadValueError(setting.key, text, setting.allowed);
  }
  return absl::OkStatus();
}

}  // namespace rankmask
