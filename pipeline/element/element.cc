// The GObject side of the rankmask element: its properties, its caps and its registration.

#include <gst/base/gstbasetransform.h>

#include <algorithm>
#include <string>
#include <vector>

#include "pipeline/element/mask_filter.h"
#include "pipeline/gst/mapped_frame.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

constexpr const char* kSummary = "Finds what moves in front of a fixed camera";
constexpr const char* kRegionType = "foreground";
constexpr guint kPassThroughProperty = 1;
constexpr guint kFirstSettingProperty = 2;

// GObject zeroes it and runs no constructor.
struct Element {
  GstBaseTransform base;
  MaskFilter* filter;
  GstVideoInfo output;
};

GstBaseTransformClass* parent_class = nullptr;

Element& Self(void* object) { return *static_cast<Element*>(object); }

// The base class keeps the mode: pass-through is its "in place".
bool PassesThrough(void* object) {
  return gst_base_transform_is_in_place(&Self(object).base) != FALSE;
}

gboolean Report(GstBaseTransform* base, const absl::Status& status) {
  if (status.ok()) return TRUE;
  GST_ELEMENT_ERROR(base, STREAM, FAILED, ("%s", std::string(status.message()).c_str()), (nullptr));
  return FALSE;
}

GstFlowReturn Flow(GstBaseTransform* base, const absl::Status& status) {
  return Report(base, status) != FALSE ? GST_FLOW_OK : GST_FLOW_ERROR;
}

void SetProperty(GObject* object, guint id, const GValue* value, GParamSpec*) {
  if (id == kPassThroughProperty) {
    gst_base_transform_set_in_place(&Self(object).base, g_value_get_boolean(value));
    return;
  }
  Self(object).filter->Set(ElementSettings()[id - kFirstSettingProperty],
                           Text(g_value_get_string(value)));
}

void GetProperty(GObject* object, guint id, GValue* value, GParamSpec*) {
  if (id == kPassThroughProperty) {
    g_value_set_boolean(value, static_cast<gboolean>(PassesThrough(object)));
    return;
  }
  const std::string text = Self(object).filter->Get(ElementSettings()[id - kFirstSettingProperty]);
  g_value_set_string(value, text.c_str());
}

// A mask has its frame's size and rate, and nothing else in common with it.
GstCaps* TransformCaps(GstBaseTransform* base, GstPadDirection from, GstCaps* caps,
                       GstCaps* filter) {
  CapsHandle other(gst_caps_copy(caps));
  for (guint i = 0; !PassesThrough(base) && i < gst_caps_get_size(other.get()); ++i) {
    GstStructure* structure = gst_caps_get_structure(other.get(), i);
    gst_structure_remove_fields(structure, "format", "colorimetry", "chroma-site", "interlace-mode",
                                "field-order", nullptr);
    if (from == GST_PAD_SINK) {
      gst_structure_set(structure, "format", G_TYPE_STRING, "GRAY8", nullptr);
    }
  }
  if (filter == nullptr) return other.release();
  return gst_caps_intersect_full(filter, other.get(), GST_CAPS_INTERSECT_FIRST);
}

gboolean SetCaps(GstBaseTransform* base, GstCaps* input, GstCaps* output) {
  if (gst_video_info_from_caps(&Self(base).output, output) == FALSE) return FALSE;
  return Report(base, Self(base).filter->SetCaps(input));
}

gboolean OutputSize(GstBaseTransform*, GstPadDirection, GstCaps*, gsize, GstCaps* other_caps,
                    gsize* size) {
  GstVideoInfo info;
  if (gst_video_info_from_caps(&info, other_caps) == FALSE) return FALSE;
  *size = info.size;
  return TRUE;
}

// Spares the decoder a copy of each frame. When frames pass through, that is for downstream to say.
gboolean ProposeAllocation(GstBaseTransform* base, GstQuery* decided, GstQuery* query) {
  if (PassesThrough(base)) return parent_class->propose_allocation(base, decided, query);
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  return TRUE;
}

absl::Status DrawMask(Element& self, GstBuffer* input, GstBuffer* output) {
  ASSIGN_OR_RETURN(const ResultPtr result, self.filter->Process(input, self.base.segment));
  MappedFrame frame;
  RETURN_IF_ERROR(frame.Map(self.output, output, GST_MAP_WRITE));
  result->mask.ToImage().copyTo(frame.Plane(0, CV_8UC1));
  return absl::OkStatus();
}

absl::Status AttachBoxes(Element& self, GstBuffer* buffer) {
  ASSIGN_OR_RETURN(ResultPtr result, self.filter->Process(buffer, self.base.segment));
  const std::vector<Component> boxes = result->Boxes();
  result.reset();  // A buffer takes metadata only while nothing else holds it.
  int id = 0;
  for (const Component& component : boxes) {
    const cv::Rect& box = component.box;
    gst_buffer_add_video_region_of_interest_meta(buffer, kRegionType, box.x, box.y, box.width,
                                                 box.height)
        ->id = id++;
  }
  return absl::OkStatus();
}

void DeclareProperties(GObjectClass* object) {
  const auto flags = [](int when) { return static_cast<GParamFlags>(G_PARAM_READWRITE | when); };
  object->set_property = SetProperty;
  object->get_property = GetProperty;
  g_object_class_install_property(
      object, kPassThroughProperty,
      g_param_spec_boolean("pass-through", "Pass through",
                           "Gives the frames themselves, with a region of interest for each box.",
                           FALSE, flags(GST_PARAM_MUTABLE_READY)));
  guint id = kFirstSettingProperty;
  for (const Setting<CameraOptions>& setting : ElementSettings()) {
    std::string name = setting.key.substr(setting.key.find('.') + 1);
    std::replace(name.begin(), name.end(), '_', '-');
    const std::string help = setting.help + " Takes " + setting.allowed + ".";
    g_object_class_install_property(
        object, id++,
        g_param_spec_string(name.c_str(), setting.key.c_str(), help.c_str(),
                            setting.get({}).c_str(), flags(GST_PARAM_MUTABLE_PLAYING)));
  }
}

void DeclarePads(GstElementClass* element) {
  const CapsHandle video(gst_caps_from_string(GST_VIDEO_CAPS_MAKE(GST_VIDEO_FORMATS_ALL)));
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, video.get()));
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, video.get()));
  gst_element_class_set_static_metadata(element, "Background subtractor", "Filter/Analyzer/Video",
                                        kSummary, "The rankmask project");
}

void InitClass(gpointer type, gpointer) {
  parent_class = static_cast<GstBaseTransformClass*>(g_type_class_peek_parent(type));
  DeclareProperties(static_cast<GObjectClass*>(type));
  DeclarePads(static_cast<GstElementClass*>(type));
  static_cast<GObjectClass*>(type)->finalize = [](GObject* object) {
    delete Self(object).filter;
    G_OBJECT_CLASS(parent_class)->finalize(object);
  };

  auto& transform = *static_cast<GstBaseTransformClass*>(type);
  transform.transform_caps = TransformCaps;
  transform.transform_size = OutputSize;
  transform.set_caps = SetCaps;
  transform.propose_allocation = ProposeAllocation;
  transform.start = [](GstBaseTransform* base) { return Report(base, Self(base).filter->Start()); };
  transform.stop = [](GstBaseTransform* base) -> gboolean {
    Self(base).filter->Stop();
    return TRUE;
  };
  transform.transform = [](GstBaseTransform* base, GstBuffer* input, GstBuffer* output) {
    return Flow(base, DrawMask(Self(base), input, output));
  };
  transform.transform_ip = [](GstBaseTransform* base, GstBuffer* buffer) {
    return Flow(base, AttachBoxes(Self(base), buffer));
  };
}

gboolean Register(GstPlugin* plugin) {
  const GType type = g_type_register_static_simple(
      GST_TYPE_BASE_TRANSFORM, "GstRankmask", sizeof(GstBaseTransformClass), InitClass,
      sizeof(Element),
      [](GTypeInstance* object, gpointer) { Self(object).filter = new MaskFilter; }, GTypeFlags{});
  return gst_element_register(plugin, "rankmask", GST_RANK_NONE, type);
}

}  // namespace
}  // namespace rankmask

#define PACKAGE "rankmask"
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, rankmask, rankmask::kSummary,
                  rankmask::Register, RANKMASK_VERSION, GST_LICENSE_UNKNOWN, PACKAGE, PACKAGE)
