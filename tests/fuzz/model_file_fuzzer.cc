// The wrapper of a saved model takes any bytes, and accepts only what it would have written.

#include <cstdlib>

#include "services/state/state_file.h"

namespace rankmask {
namespace {

void Parse(const std::string& file) {
  const absl::StatusOr<std::string_view> payload = ParseStateFile(kModelFile, file);
  if (payload.ok() && StateFileHeader(kModelFile, *payload).append(*payload) != file) std::abort();
}

}  // namespace
}  // namespace rankmask

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t length) {
  const std::string bytes(reinterpret_cast<const char*>(data), length);
  rankmask::Parse(bytes);

  // Chance never finds a checksum, so the same bytes also damage a sound file.
  const std::string payload = "a model";
  std::string file = rankmask::StateFileHeader(rankmask::kModelFile, payload) + payload;
  for (size_t i = 0; i < length && i < file.size(); ++i) file[i] ^= bytes[i];
  rankmask::Parse(file);
  return 0;
}
