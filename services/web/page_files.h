#pragma once

#include <string_view>
#include <vector>

namespace rankmask {

struct PageFile {
  std::string_view name;
  std::string_view bytes;
};

// The files of services/web/page, and the chart library. The build writes the definition.
std::vector<PageFile> PageFiles();

}  // namespace rankmask
