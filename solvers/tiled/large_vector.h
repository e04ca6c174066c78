#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace rankmask {

// A vector of zeros that asks for huge pages. Learning hops through tens of megabytes, and would
// otherwise miss in the page tables at every tile.
template <typename T>
std::vector<T> LargeVector(size_t count) {
  constexpr size_t kHugePage = size_t{2} << 20;
  std::vector<T> values;
  values.reserve(count);
  void* start = values.data();
  size_t bytes = count * sizeof(T);
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);  // Only a hint.
  }
  values.resize(count);
  return values;
}

}  // namespace rankmask
