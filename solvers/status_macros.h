#pragma once

#include <absl/status/statusor.h>

#include <utility>

// Include this from .cc files only: other libraries use the same names.

#define RETURN_IF_ERROR(expression)                                         \
  do {                                                                      \
    if (absl::Status returned_status = (expression); !returned_status.ok()) \
      return returned_status;                                               \
  } while (false)

// ASSIGN_OR_RETURN(const Clip clip, OpenClip(path)); declares or assigns its first argument.
#define ASSIGN_OR_RETURN(target, expression) \
  RANKMASK_ASSIGN_OR_RETURN(RANKMASK_JOIN(status_or_, __LINE__), target, expression)

#define RANKMASK_ASSIGN_OR_RETURN(holder, target, expression) \
  auto holder = (expression);                                 \
  if (!holder.ok()) return std::move(holder).status();        \
  target = *std::move(holder)
#define RANKMASK_JOIN(a, b) RANKMASK_JOIN_EXPANDED(a, b)
#define RANKMASK_JOIN_EXPANDED(a, b) a##b
