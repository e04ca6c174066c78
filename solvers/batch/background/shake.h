#pragma once

#include <span>

#include "solvers/picture.h"

namespace rankmask {

class WorkerPool;

// Replaces each frame that camera shake has moved by a copy in line with the most typical frame.
void RemoveShake(std::span<Picture> frames, WorkerPool* pool);

}  // namespace rankmask
