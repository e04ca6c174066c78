#include <google/protobuf/util/json_util.h>
#include <httplib.h>

#include "services/rpc/calls.h"
#include "services/web/dashboard_routes.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

namespace json = google::protobuf::util;

template <typename In, typename Out>
Route Call(Fleet& fleet, const std::string& name, Right needed) {
  const auto answer = [&fleet](const httplib::Request& request, httplib::Response& response) {
    In in;
    // The parser's own message quotes the body, which may hold a password.
    if (!json::JsonStringToMessage(request.body, &in).ok()) {
      return absl::InvalidArgumentError("the body is not the JSON form of " + in.GetTypeName());
    }
    Out out;
    RETURN_IF_ERROR(Answer(fleet, in, out));
    json::JsonPrintOptions options;
    options.always_print_primitive_fields = true;
    std::string text;
    if (!json::MessageToJsonString(out, &text, options).ok()) {
      return absl::InternalError("the reply has no JSON form");
    }
    response.set_content(text, "application/json");
    return absl::OkStatus();
  };
  return {Route::kPost, "/api/" + name, needed, answer};
}

}  // namespace

std::vector<Route> CallRoutes(Fleet& fleet) {
  // Lets the page find out whether to offer its controls.
  const auto allow = [](const httplib::Request&, httplib::Response&) { return absl::OkStatus(); };
  return {
      {Route::kGet, "/api/admin", Right::kAdmin, allow},
      Call<v1::GetCameraRequest, v1::GetCameraResponse>(fleet, "GetCamera", Right::kRead),
      Call<v1::AddCameraRequest, v1::AddCameraResponse>(fleet, "AddCamera", Right::kAdmin),
      Call<v1::UpdateCameraRequest, v1::UpdateCameraResponse>(fleet, "UpdateCamera", Right::kAdmin),
      Call<v1::RemoveCameraRequest, v1::RemoveCameraResponse>(fleet, "RemoveCamera", Right::kAdmin),
      Call<v1::ResetModelRequest, v1::ResetModelResponse>(fleet, "ResetModel", Right::kAdmin),
      Call<v1::FreezeModelRequest, v1::FreezeModelResponse>(fleet, "FreezeModel", Right::kAdmin),
  };
}

}  // namespace rankmask
