#include "pipeline/element/mask_filter.h"

#include <utility>

#include "pipeline/gst/mapped_frame.h"
#include "solvers/status_macros.h"

namespace rankmask {

const std::vector<Setting<CameraOptions>>& ElementSettings() {
  static const std::vector<Setting<CameraOptions>> kSettings = [] {
    std::vector<Setting<CameraOptions>> settings = CameraSettings();
    std::erase_if(settings, [](const Setting<CameraOptions>& setting) {
      return !setting.key.starts_with("solver.") && setting.key != "max_width" &&
             setting.key != "max_height" && setting.key != "background";
    });
    return settings;
  }();
  return kSettings;
}

void MaskFilter::Set(const Setting<CameraOptions>& setting, std::string text) {
  const std::lock_guard lock(mutex_);
  values_[setting.key] = std::move(text);
  values_changed_ = true;
}

std::string MaskFilter::Get(const Setting<CameraOptions>& setting) const {
  const std::lock_guard lock(mutex_);
  const auto found = values_.find(setting.key);
  return found != values_.end() ? found->second : setting.get({});
}

absl::Status MaskFilter::Start() {
  depth_ = {};
  reader_ =
      std::make_unique<SampleReader>(depth_, SourceOptions().assumed_fps, /*stamp_arrival=*/false);
  return ApplySettings();
}

void MaskFilter::Stop() {
  engine_.reset();
  reader_.reset();
}

absl::Status MaskFilter::ApplySettings() {
  CameraOptions options;
  {
    const std::lock_guard lock(mutex_);
    if (engine_ && !values_changed_) return absl::OkStatus();
    for (const auto& [key, text] : values_) {
      RETURN_IF_ERROR(ApplySetting(ElementSettings(), key, text, options));
    }
    values_changed_ = false;
  }
  if (engine_) return engine_->Update(options);
  ASSIGN_OR_RETURN(engine_, Engine::Create(options));
  return absl::OkStatus();
}

absl::Status MaskFilter::SetCaps(GstCaps* caps) {
  RETURN_IF_ERROR(CheckFrameSize(caps));
  if (gst_video_info_from_caps(&input_, caps) == FALSE) {
    return absl::InvalidArgumentError("the input is not raw video");
  }
  converter_.reset();
  if (gst_caps_can_intersect(caps, SampleReader::AcceptedCaps().get()) != FALSE) {
    reader_caps_.reset(gst_caps_ref(caps));
    return absl::OkStatus();
  }

  gst_video_info_set_interlaced_format(&converted_, GST_VIDEO_FORMAT_I420, input_.interlace_mode,
                                       input_.width, input_.height);
  converted_.fps_n = input_.fps_n;
  converted_.fps_d = input_.fps_d;
  GST_VIDEO_INFO_FIELD_ORDER(&converted_) = GST_VIDEO_INFO_FIELD_ORDER(&input_);
  if (GST_VIDEO_INFO_IS_YUV(&input_)) {  // Only the layout need change.
    converted_.colorimetry = input_.colorimetry;
    converted_.chroma_site = input_.chroma_site;
  }
  reader_caps_.reset(gst_video_info_to_caps(&converted_));
  converter_.reset(gst_video_converter_new(
      &input_, &converted_,
      gst_structure_new("options", GST_VIDEO_CONVERTER_OPT_DITHER_METHOD,
                        GST_TYPE_VIDEO_DITHER_METHOD, GST_VIDEO_DITHER_NONE, nullptr)));
  if (converter_) return absl::OkStatus();
  return absl::InvalidArgumentError(std::string("cannot convert ") + GST_VIDEO_INFO_NAME(&input_));
}

absl::StatusOr<Handle<GstBuffer, UnrefMiniObject>> MaskFilter::Readable(GstBuffer* buffer) {
  using BufferHandle = Handle<GstBuffer, UnrefMiniObject>;
  if (!converter_) return BufferHandle(gst_buffer_ref(buffer));

  BufferHandle copy(gst_buffer_new_allocate(nullptr, converted_.size, nullptr));
  gst_buffer_copy_into(
      copy.get(), buffer,
      static_cast<GstBufferCopyFlags>(GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS), 0, -1);
  MappedFrame from;
  MappedFrame to;
  RETURN_IF_ERROR(from.Map(input_, buffer, GST_MAP_READ));
  RETURN_IF_ERROR(to.Map(converted_, copy.get(), GST_MAP_WRITE));
  gst_video_converter_frame(converter_.get(), &from.video, &to.video);
  return copy;
}

absl::StatusOr<ResultPtr> MaskFilter::Process(GstBuffer* buffer, const GstSegment& segment) {
  RETURN_IF_ERROR(ApplySettings());
  ASSIGN_OR_RETURN(const auto readable, Readable(buffer));
  const SampleHandle sample(gst_sample_new(readable.get(), reader_caps_.get(), &segment, nullptr));
  ASSIGN_OR_RETURN(Frame frame, reader_->Read(sample.get()));
  return engine_->Process(std::move(frame));
}

}  // namespace rankmask
