#include "pipeline/gst/elements.h"

#include <absl/strings/match.h>
#include <fmt/format.h>
#include <gio/gio.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "pipeline/scaling.h"
#include "pipeline/workers.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

constexpr const char* kGoodPlugins = "gstreamer1.0-plugins-good";

// GIO takes these choices only from the environment, which is safe to change only before main.
[[gnu::constructor]] void ConfigureGio() {
  // A resumed TLS session skips the certificate check, and sessions are shared by the process: a
  // camera would go on being trusted after its settings were made stricter.
  g_setenv("G_TLS_GNUTLS_PRIORITY", "NORMAL:%COMPAT:%NO_TICKETS", FALSE);
  // Looking for a desktop's proxy settings floods the log when there is no home folder.
  g_setenv("GSETTINGS_BACKEND", "memory", FALSE);
}

absl::Status SetTrustedCertificates(GstElement* input, const std::string& file) {
  if (file.empty()) return absl::OkStatus();
  const std::string path = TakeString(g_canonicalize_filename(file.c_str(), nullptr));
  if (g_file_test(path.c_str(), G_FILE_TEST_IS_REGULAR) == FALSE) {
    return absl::NotFoundError("tls_ca_file " + file + " is not a file");
  }
  const Handle<GTlsDatabase, g_object_unref> database(
      g_tls_file_database_new(path.c_str(), nullptr));
  if (!database) {
    return absl::FailedPreconditionError("tls_ca_file " + file +
                                         " cannot be used; is glib-networking installed?");
  }
  g_object_set(input, "tls-database", database.get(), nullptr);
  return absl::OkStatus();
}

void ConfigureRtsp(GstElement* input, const SourceOptions& options) {
  // TCP never reorders packets, so nothing is gained by waiting for late ones.
  const guint reorder_ms = options.transport == "udp" ? 200 : 0;
  gst_util_set_object_arg(G_OBJECT(input), "protocols", options.transport.c_str());
  g_object_set(input, "latency", reorder_ms, "tcp-timeout",
               static_cast<guint64>(2 * options.timeout_seconds * G_USEC_PER_SEC), "timeout",
               guint64{0}, "tls-validation-flags",
               options.tls_verify ? G_TLS_CERTIFICATE_VALIDATE_ALL : 0, nullptr);
}

void ConfigureHttp(GstElement* input, const SourceOptions& options) {
  // A redirect would carry the password to a host that the user never named. The element's own
  // proxy ignores no_proxy; without it, the system's proxy rules apply.
  g_object_set(input, "automatic-redirect", FALSE, "proxy", "", "retries", 0, "timeout", 0U,
               "iradio-mode", FALSE, "ssl-strict", static_cast<gboolean>(options.tls_verify),
               nullptr);
}

std::string DecoderPackage(const std::string& type) {
  if (type == "video/x-av1") return "gstreamer1.0-plugins-bad";
  const bool good = type.starts_with("image/") || type.starts_with("video/x-vp");
  return good ? kGoodPlugins : "gstreamer1.0-libav";
}

bool IsOfClass(GstElementFactory* factory, const char* word) {
  return absl::StrContains(
      Text(gst_element_factory_get_metadata(factory, GST_ELEMENT_METADATA_KLASS)), word);
}

CapsHandle BareType(const GstCaps* caps) {
  return CapsHandle(gst_caps_new_empty_simple(MediaType(caps).c_str()));
}

// The best-ranked element of a kind that takes `caps`, or nothing. Hardware is left to the decoder
// setting: it fails in many ways, and differs in its output.
std::string BestSoftware(GstElementFactoryListType kind, GstCaps* caps) {
  using Factories = Handle<GList, gst_plugin_feature_list_free>;
  const Factories all(g_list_sort(gst_element_factory_list_get_elements(kind, GST_RANK_MARGINAL),
                                  gst_plugin_feature_rank_compare_func));
  const Factories fitting(gst_element_factory_list_filter(all.get(), caps, GST_PAD_SINK, FALSE));
  for (const GList* item = fitting.get(); item != nullptr; item = item->next) {
    auto* factory = static_cast<GstElementFactory*>(item->data);
    std::string name = GST_OBJECT_NAME(factory);
    if (!IsOfClass(factory, "Hardware") && !name.ends_with("alphadecodebin")) return name;
  }
  return "";
}

absl::StatusOr<std::string> BestDecoder(GstCaps* caps) {
  std::string name = BestSoftware(GST_ELEMENT_FACTORY_TYPE_DECODER, caps);
  if (!name.empty()) return name;
  const std::string type = MediaType(caps);
  return absl::FailedPreconditionError(
      fmt::format("there is no decoder for {}; install {}", type, DecoderPackage(type)));
}

absl::Status CheckChosenDecoder(const std::string& name, GstCaps* caps) {
  const GstHandle<GstElementFactory> factory(gst_element_factory_find(name.c_str()));
  if (!factory) {
    return absl::FailedPreconditionError(fmt::format(
        "decoder {} is not installed; avdec_* come with gstreamer1.0-libav, and most hardware "
        "decoders with gstreamer1.0-plugins-bad and a driver",
        name));
  }
  if (!IsOfClass(factory.get(), "Decoder") || IsOfClass(factory.get(), "Bin") ||
      gst_element_factory_can_sink_any_caps(factory.get(), BareType(caps).get()) == FALSE) {
    return absl::InvalidArgumentError(
        fmt::format("decoder {} does not decode {}", name, MediaType(caps)));
  }
  return absl::OkStatus();
}

cv::Size FrameSize(const GstCaps* caps) {
  cv::Size size;
  if (MediaType(caps).empty()) return size;
  gst_structure_get_int(gst_caps_get_structure(caps, 0), "width", &size.width);
  gst_structure_get_int(gst_caps_get_structure(caps, 0), "height", &size.height);
  return size;
}

void SetIfPresent(GstElement* element, const char* property, const std::string& value) {
  if (g_object_class_find_property(G_OBJECT_GET_CLASS(element), property) != nullptr) {
    gst_util_set_object_arg(G_OBJECT(element), property, value.c_str());
  }
}

}  // namespace

void InitGStreamer() {
  static std::once_flag once;
  std::call_once(once, [] { gst_init(nullptr, nullptr); });
}

absl::StatusOr<GstElement*> AddElement(GstBin* bin, const std::string& factory,
                                       const std::string& package) {
  GstElement* element = gst_element_factory_make(factory.c_str(), nullptr);
  if (element == nullptr) {
    return absl::FailedPreconditionError(
        fmt::format("GStreamer has no {} element; install {}", factory, package));
  }
  gst_bin_add(bin, element);
  return element;
}

absl::StatusOr<GstElement*> AddInput(GstBin* bin, const SourceAddress& address,
                                     const SourceOptions& options) {
  if (address.kind == SourceKind::kPath) {
    ASSIGN_OR_RETURN(GstElement * file, AddElement(bin, "filesrc", "libgstreamer1.0-0"));
    g_object_set(file, "location", address.location.c_str(), nullptr);
    return file;
  }
  if (address.kind == SourceKind::kDevice) {
    ASSIGN_OR_RETURN(GstElement * device, AddElement(bin, "v4l2src", kGoodPlugins));
    g_object_set(device, "device", address.location.c_str(), nullptr);
    return device;
  }
  const bool rtsp = address.kind == SourceKind::kRtsp;
  ASSIGN_OR_RETURN(GstElement * input,
                   AddElement(bin, rtsp ? "rtspsrc" : "souphttpsrc", kGoodPlugins));
  g_object_set(input, "location", address.location.c_str(), nullptr);
  if (!address.username.empty()) {
    g_object_set(input, "user-id", address.username.c_str(), "user-pw", address.password.c_str(),
                 nullptr);
  }
  (rtsp ? ConfigureRtsp : ConfigureHttp)(input, options);
  RETURN_IF_ERROR(SetTrustedCertificates(input, options.tls_ca_file));
  return input;
}

absl::StatusOr<GstElement*> AddDecoder(GstBin* bin, GstCaps* caps, const SourceOptions& options) {
  std::string name = options.decoder;
  if (name.empty()) {
    ASSIGN_OR_RETURN(name, BestDecoder(caps));
  } else {
    RETURN_IF_ERROR(CheckChosenDecoder(name, caps));
  }
  ASSIGN_OR_RETURN(GstElement * decoder, AddElement(bin, name, DecoderPackage(MediaType(caps))));

  constexpr int64_t kPixelsForOneThread = int64_t{2560} * 1440;
  const cv::Size size = FrameSize(caps);
  const bool large = int64_t{size.width} * size.height > kPixelsForOneThread;
  const int automatic = large ? std::min(2, AvailableCores()) : 1;
  const int threads = options.decoder_threads > 0 ? options.decoder_threads : automatic;
  for (const char* property : {"max-threads", "threads", "n-threads"}) {
    SetIfPresent(decoder, property, std::to_string(threads));
  }
  // Cameras send one slice a frame, which leaves the slice threads of live decoding idle.
  if (threads > 1) SetIfPresent(decoder, "thread-type", "frame");
  SetIfPresent(decoder, "max-errors", "-1");
  return decoder;
}

GstElement* AddAdapterIfNeeded(GstBin* bin, GstCaps* caps, GstElement* decoder) {
  if (gst_element_factory_can_sink_any_caps(gst_element_get_factory(decoder), caps) != FALSE) {
    return nullptr;
  }
  return AddElement(bin, BestSoftware(GST_ELEMENT_FACTORY_TYPE_PARSER, caps)).value_or(nullptr);
}

bool ReadsOnlyItsInput(GstElementFactory* factory) {
  // No avdemux_*: in GStreamer 1.22.0, those for GIF and NUT spin for ever at the end of the file.
  constexpr std::array<std::string_view, 13> kContainers = {
      "asfdemux",      "avidemux",    "flvdemux", "id3demux",       "ivfparse",
      "matroskademux", "mpegpsdemux", "mxfdemux", "multipartdemux", "oggdemux",
      "qtdemux",       "tsdemux",     "y4mdec"};
  const std::string_view name = GST_OBJECT_NAME(factory);
  if (IsOfClass(factory, "Demux")) {
    return std::find(kContainers.begin(), kContainers.end(), name) != kContainers.end();
  }
  return IsOfClass(factory, "Parser") || IsOfClass(factory, "Depayloader") ||
         IsOfClass(factory, "Decoder");
}

std::string MediaType(const GstCaps* caps) {
  if (caps == nullptr || gst_caps_get_size(caps) == 0) return "";
  return gst_structure_get_name(gst_caps_get_structure(caps, 0));
}

absl::Status CheckFrameSize(const GstCaps* caps) {
  const cv::Size size = FrameSize(caps);
  return size.empty() ? absl::OkStatus() : CheckFrameSize(size);
}

}  // namespace rankmask
