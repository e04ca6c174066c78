#pragma once

#include <vector>

#include "services/web/web_server.h"

namespace rankmask {

class Fleet;

// The page's own files. They hold no data, so they need no token.
std::vector<Route> PageRoutes();

// POST /api/NAME makes the unary gRPC call of that name, with its messages as JSON.
std::vector<Route> CallRoutes(Fleet& fleet);

// What the page polls, under /live. All work is done for the request, so none is done without one.
std::vector<Route> LiveRoutes(Fleet& fleet);

}  // namespace rankmask
