#include "services/access/own_token.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "services/config/config_file.h"
#include "services/state/files.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

absl::StatusOr<std::string> MakeToken(const std::filesystem::path& file) {
  std::array<uint8_t, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) return absl::ErrnoToStatus(errno, "getentropy");
  std::string token = fmt::format("{:02x}", fmt::join(bytes, ""));
  if (!file.empty()) RETURN_IF_ERROR(WriteFileAtomically(file, {token, "\n"}));
  spdlog::warn("no token was given, so here is an admin token, shown only this once: {}", token);
  return token;
}

absl::StatusOr<std::string> FindOrMakeToken(const std::filesystem::path& folder) {
  if (folder.empty()) return MakeToken({});
  const std::filesystem::path file = folder / "admin.token";
  absl::StatusOr<std::string> token = ReadSecretFile(file);
  if (absl::IsNotFound(token.status())) token = MakeToken(file);
  if (token.ok()) spdlog::info("the admin token is in {}", file.string());
  return token;
}

}  // namespace

absl::Status OwnToken::Supply(const std::filesystem::path& folder, ServerOptions& options) {
  if (!options.start.make_token || options.has_token() || options.allow_unauthenticated) {
    return absl::OkStatus();
  }
  if (token_.empty()) {
    ASSIGN_OR_RETURN(token_, FindOrMakeToken(folder));
  }
  options.admin_token = token_;
  return absl::OkStatus();
}

}  // namespace rankmask
