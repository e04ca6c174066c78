#include <absl/strings/str_replace.h>
#include <httplib.h>

#include <map>

#include "services/web/dashboard_routes.h"
#include "services/web/page_files.h"

namespace rankmask {
namespace {

// Trusted Types make the browser refuse any string that is assigned as markup.
constexpr const char* kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

const char* ContentType(std::string_view name) {
  static const std::map<std::string_view, const char*> kTypes = {
      {".css", "text/css; charset=utf-8"},
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".svg", "image/svg+xml"}};
  for (const auto& [ending, type] : kTypes) {
    if (name.ends_with(ending)) return type;
  }
  return "application/octet-stream";
}

std::string Pattern(std::string_view name) {
  if (name == "index.html") return "/";
  return "/" + absl::StrReplaceAll(std::string(name), {{".", "\\."}});
}

}  // namespace

std::vector<Route> PageRoutes() {
  std::vector<Route> routes;
  for (const PageFile& file : PageFiles()) {
    const auto answer = [file](const httplib::Request&, httplib::Response& response) {
      response.set_header("Content-Security-Policy", kPolicy);
      response.set_content(file.bytes.data(), file.bytes.size(), ContentType(file.name));
      return absl::OkStatus();
    };
    routes.push_back({Route::kGet, Pattern(file.name), Right::kNone, answer});
  }
  return routes;
}

}  // namespace rankmask
