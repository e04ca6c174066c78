#include "pipeline/address.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <glib.h>

#include <algorithm>
#include <vector>

#include "pipeline/gst/handles.h"
#include "solvers/text.h"

namespace rankmask {
namespace {

constexpr size_t kLongestAddress = 4096;
constexpr size_t kNowhere = std::string::npos;

// In lower case. Empty unless the address starts with "scheme://".
std::string Scheme(const std::string& address) {
  const std::string scheme = absl::AsciiStrToLower(TakeString(g_uri_parse_scheme(address.c_str())));
  return !scheme.empty() && address.compare(scheme.size(), 3, "://") == 0 ? scheme : "";
}

// Where the parameters start. Some cameras take them in the path: /user=admin&password=x.
size_t ParametersStart(std::string_view url) {
  const size_t mark = url.find_first_of("?#=");
  return mark == kNowhere ? kNowhere : mark + 1;
}

absl::Status AddressError(const std::string& address, const std::string& problem) {
  return absl::InvalidArgumentError(RedactAddress(address) + " " + problem);
}

absl::StatusOr<SourceAddress> ParseUrl(const std::string& url, SourceKind kind) {
  constexpr auto kFlags =
      static_cast<GUriFlags>(G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_HAS_PASSWORD |
                             G_URI_FLAGS_ENCODED_PATH | G_URI_FLAGS_ENCODED_QUERY);
  const Handle<GUri, g_uri_unref> uri(g_uri_parse(url.c_str(), kFlags, nullptr));
  // An @ in any other place is the end of a password that cut the URL short.
  const auto misplaced_at = [&] {
    const std::string path = g_uri_get_path(uri.get());
    return absl::StrContains(path.empty() ? Text(g_uri_get_query(uri.get())) : path, '@');
  };
  if (!uri || Text(g_uri_get_host(uri.get())).empty() || g_uri_get_fragment(uri.get()) != nullptr ||
      misplaced_at()) {
    return AddressError(url,
                        "is not a valid URL; percent-encode any @ # % : / ? in a password, or use "
                        "the username and password settings");
  }
  return SourceAddress{kind, TakeString(g_uri_to_string_partial(uri.get(), G_URI_HIDE_USERINFO)),
                       Text(g_uri_get_user(uri.get())), Text(g_uri_get_password(uri.get()))};
}

SourceAddress LocalAddress(std::string path) {
  const bool device = path.starts_with("/dev/video") || path.starts_with("/dev/v4l/");
  return {device ? SourceKind::kDevice : SourceKind::kPath, std::move(path), "", ""};
}

std::string OneLine(const std::string& text) {
  std::string line = TakeString(g_utf8_make_valid(text.data(), std::ssize(text)));
  std::replace_if(line.begin(), line.end(), absl::ascii_iscntrl, ' ');
  return line;
}

}  // namespace

absl::StatusOr<SourceAddress> ParseAddress(std::string_view address) {
  const std::string text = Trimmed(address);
  if (text.empty()) return absl::InvalidArgumentError("the address is empty");
  if (text.size() > kLongestAddress) {
    return absl::InvalidArgumentError("the address is longer than " +
                                      std::to_string(kLongestAddress) + " bytes");
  }
  if (std::any_of(text.begin(), text.end(), absl::ascii_iscntrl)) {
    return AddressError(text, "holds a control character");
  }
  const std::string scheme = Scheme(text);
  if (scheme.empty()) return LocalAddress(text);
  if (scheme == "rtsp" || scheme == "rtsps") return ParseUrl(text, SourceKind::kRtsp);
  if (scheme == "http" || scheme == "https") return ParseUrl(text, SourceKind::kHttp);
  if (scheme == "demo") return SourceAddress{SourceKind::kDemo, text, "", ""};
  if (scheme == "file") {
    std::string path = TakeString(g_filename_from_uri(text.c_str(), nullptr, nullptr));
    if (path.empty()) return AddressError(text, "is not a valid file URL; give a plain path");
    return LocalAddress(std::move(path));
  }
  return AddressError(text,
                      "has an unknown scheme; use a path, rtsp://, rtsps://, http://, https:// "
                      "or demo://");
}

std::string RedactAddress(std::string_view address) {
  std::string rest = OneLine(Trimmed(address));
  const std::string scheme = Scheme(rest);
  const size_t at = rest.rfind('@');
  // Text without a scheme is a path, unless it looks like a mistyped URL.
  const bool mistyped =
      (at != kNowhere && rest.find(':') < at) || rest.find('=', rest.find('?')) != kNowhere;
  if (scheme.empty() && !mistyped) return rest;
  if (scheme == "demo" && at == kNowhere) return rest;

  const size_t prefix = scheme.empty() ? 0 : scheme.size() + 3;
  std::string shown = rest.substr(0, prefix);
  if (at != kNowhere) {
    // The @ may end a password or lie inside the query, so neither side is safe.
    const size_t slash = rest.find('/', prefix);
    if (rest.find('?') < at || (slash < at && rest.find('=', slash) < at)) return shown + "***";
    shown += "***@";
  }
  rest.erase(0, at == kNowhere ? prefix : at + 1);
  const size_t parameters = ParametersStart(rest);
  return shown + (parameters == kNowhere ? rest : rest.substr(0, parameters) + "***");
}

std::string RedactMessage(std::string_view message, const SourceAddress& address) {
  constexpr size_t kLongestMessage = 300;
  // Hiding each "1" of "?channel=1" would garble the message and protect nothing.
  constexpr size_t kShortestParameter = 4;
  std::string text;
  const std::string line = OneLine(std::string(message));
  for (const absl::string_view word : absl::StrSplit(line, ' ', absl::SkipEmpty())) {
    text += text.empty() ? "" : " ";
    text += absl::StrContains(word, "://") ? "(the address)" : std::string(word);
  }

  std::vector<std::pair<std::string, std::string>> secrets;
  if (!address.password.empty()) secrets.emplace_back(address.password, "***");
  const size_t start = ParametersStart(address.location);
  if (address.kind != SourceKind::kPath && start != kNowhere) {
    const std::string parameters = address.location.substr(start);
    for (const absl::string_view pair : absl::StrSplit(parameters, '&')) {
      const std::string value(pair.substr(pair.find('=') + 1));
      if (value.size() < kShortestParameter) continue;
      secrets.emplace_back(value, "***");
      secrets.emplace_back(TakeString(g_uri_unescape_string(value.c_str(), nullptr)), "***");
    }
  }
  return OneLine(absl::StrReplaceAll(text, secrets).substr(0, kLongestMessage));
}

}  // namespace rankmask
