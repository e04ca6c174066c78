#include "services/cli/output_file.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "solvers/setting.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".png";
constexpr size_t kNumberDigits = 6;

absl::Status WriteError(int error, const std::string& name) {
  return absl::ErrnoToStatus(error, "cannot write " + name);
}

bool InSeries(std::string_view name, std::string_view prefix) {
  if (!name.starts_with(prefix) || !name.ends_with(kExtension)) return false;
  name.remove_prefix(prefix.size());
  name.remove_suffix(kExtension.size());
  return name.size() >= kNumberDigits && std::all_of(name.begin(), name.end(), absl::ascii_isdigit);
}

absl::StatusOr<std::vector<fs::path>> ReplaceableSeries(const fs::path& folder,
                                                        std::string_view prefix, bool overwrite) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (!InSeries(entry.path().filename().native(), prefix)) continue;
    if (!overwrite) {
      return absl::AlreadyExistsError(
          fmt::format("{} holds an earlier run's {}*.png; choose another folder or add --overwrite",
                      folder.native(), prefix));
    }
    files.push_back(entry.path());
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    return WriteError(error.value(), folder);
  }
  return files;
}

}  // namespace

absl::Status CheckFreeToWrite(const fs::path& file, bool overwrite) {
  std::error_code ignored;  // Creating the file reports any trouble with its path.
  const fs::file_status status = fs::status(file, ignored);
  if (fs::is_directory(status)) return WriteError(EISDIR, file);
  if (fs::is_regular_file(status) && !overwrite) {
    return absl::AlreadyExistsError(file.native() +
                                    " exists; choose another name or add --overwrite");
  }
  return absl::OkStatus();
}

absl::Status CheckPngOut(const std::string& out, bool overwrite) {
  if (!absl::AsciiStrToLower(out).ends_with(kExtension)) {
    return BadValueError("--out", out, "a name that ends in .png");
  }
  return CheckFreeToWrite(out, overwrite);
}

absl::Status CreateParentFolders(const fs::path& file) {
  std::error_code error;
  if (file.has_parent_path()) fs::create_directories(file.parent_path(), error);
  return error ? WriteError(error.value(), file.parent_path()) : absl::OkStatus();
}

absl::Status PrepareFolderFor(const fs::path& file) {
  RETURN_IF_ERROR(CreateParentFolders(file));
  const bool writable = access(fs::absolute(file).parent_path().c_str(), W_OK) == 0;
  return writable ? absl::OkStatus() : WriteError(errno, file);
}

absl::StatusOr<OutputFile> OutputFile::Create(const fs::path& path, bool overwrite) {
  RETURN_IF_ERROR(CheckFreeToWrite(path, overwrite));
  RETURN_IF_ERROR(CreateParentFolders(path));
  Handle handle(std::fopen(path.c_str(), "we"), std::fclose);
  if (!handle) return WriteError(errno, path);
  return OutputFile(path, std::move(handle));
}

OutputFile OutputFile::Stdout() {
  setlinebuf(stdout);  // A program at the other end of a pipe is waiting.
  return {"to stdout", Handle(stdout, std::fflush)};
}

absl::Status OutputFile::Write(std::string_view bytes) {
  const bool whole = std::fwrite(bytes.data(), 1, bytes.size(), handle_.get()) == bytes.size();
  return whole ? absl::OkStatus() : WriteError(errno, name_);
}

absl::Status OutputFile::Close() {
  return handle_.get_deleter()(handle_.release()) == 0 ? absl::OkStatus()
                                                       : WriteError(errno, name_);
}

absl::Status WriteFile(const fs::path& path, std::string_view bytes, bool overwrite) {
  ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(path, overwrite));
  RETURN_IF_ERROR(file.Write(bytes));
  return file.Close();
}

absl::Status ImageFolder::Check(const fs::path& folder, std::string_view prefix, bool overwrite) {
  return ReplaceableSeries(folder, prefix, overwrite).status();
}

absl::StatusOr<ImageFolder> ImageFolder::Create(const fs::path& folder, std::string_view prefix,
                                                bool overwrite) {
  ASSIGN_OR_RETURN(const std::vector<fs::path> earlier,
                   ReplaceableSeries(folder, prefix, overwrite));
  for (const fs::path& file : earlier) {
    if (std::remove(file.c_str()) != 0) return WriteError(errno, file);
  }
  RETURN_IF_ERROR(CreateParentFolders(folder / prefix));
  return ImageFolder(folder, prefix);
}

absl::Status ImageFolder::Write(int64_t number, std::string_view png) const {
  // A file that has appeared since Create belongs to another run.
  return WriteFile(folder_ / fmt::format("{}{:0{}}{}", prefix_, number, kNumberDigits, kExtension),
                   png, /*overwrite=*/false);
}

}  // namespace rankmask
