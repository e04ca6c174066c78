#pragma once

#include <absl/status/statusor.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace rankmask {

// No command replaces an earlier output unless `overwrite` is set, and the errors name that flag.
// A command checks all its outputs before it creates any, so that a refusal changes nothing.

absl::Status CheckFreeToWrite(const std::filesystem::path& file, bool overwrite);
// The same for an --out that names a picture.
absl::Status CheckPngOut(const std::string& out, bool overwrite);

absl::Status CreateParentFolders(const std::filesystem::path& file);
// Also checks that the folder can be written, for a file that is only created later.
absl::Status PrepareFolderFor(const std::filesystem::path& file);

// A buffered file that reports every failure, a full disk included.
class OutputFile {
 public:
  static absl::StatusOr<OutputFile> Create(const std::filesystem::path& path, bool overwrite);
  static OutputFile Stdout();

  absl::Status Write(std::string_view bytes);
  absl::Status Close();

 private:
  using Handle = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  OutputFile(std::string name, Handle handle)
      : name_(std::move(name)), handle_(std::move(handle)) {}

  std::string name_;
  Handle handle_;
};

absl::Status WriteFile(const std::filesystem::path& path, std::string_view bytes, bool overwrite);

// What CDnet calls masks: bin000001.png onwards.
inline constexpr std::string_view kMaskPrefix = "bin";

// Numbered PNG files in one folder.
class ImageFolder {
 public:
  // Fails if the folder holds files of this series and `overwrite` is not set.
  static absl::Status Check(const std::filesystem::path& folder, std::string_view prefix,
                            bool overwrite);
  // Checks, then removes the whole earlier series so that two runs never mix. Other files stay.
  static absl::StatusOr<ImageFolder> Create(const std::filesystem::path& folder,
                                            std::string_view prefix, bool overwrite);

  absl::Status Write(int64_t number, std::string_view png) const;

 private:
  ImageFolder(std::filesystem::path folder, std::string_view prefix)
      : folder_(std::move(folder)), prefix_(prefix) {}

  std::filesystem::path folder_;
  std::string prefix_;
};

}  // namespace rankmask
