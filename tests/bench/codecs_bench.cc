// What each form of a result costs, on the demo scene at 360p and 4K.

#include <benchmark/benchmark.h>

#include <opencv2/core/utility.hpp>

#include "pipeline/codecs/coco_rle.h"
#include "pipeline/codecs/jpeg.h"
#include "pipeline/codecs/packed_bits.h"
#include "pipeline/codecs/png.h"
#include "pipeline/demo_scene.h"
#include "solvers/mask/components.h"

namespace rankmask {
namespace {

struct Sample {
  Picture picture;
  BitMask mask;
  std::string rle;
  ComponentFinder objects;
};

// `convert` gives the size of its output in bytes.
void Time(benchmark::State& state, size_t (*convert)(const Sample&)) {
  constexpr double kSeconds = 12;
  const auto height = static_cast<int>(state.range(0));
  const DemoScene scene({height * 16 / 9, height});
  Sample sample = {scene.Render(kSeconds), BitMask::FromImage(scene.TrueMask(kSeconds)), {}, {}};
  sample.rle = EncodeCocoRle(sample.mask);
  sample.objects.Find(sample.mask);
  cv::setNumThreads(1);
  size_t bytes = 0;
  while (state.KeepRunning()) benchmark::DoNotOptimize(bytes = convert(sample));
  state.counters["bytes"] = static_cast<double>(bytes);
}

size_t CocoRle(const Sample& sample) { return EncodeCocoRle(sample.mask).size(); }
size_t PackedBits(const Sample& sample) { return PackBits(sample.mask).size(); }
size_t Png(const Sample& sample) { return EncodePng(sample.mask).size(); }
// For comparison: the same mask through libpng's fastest setting.
size_t LibPng(const Sample& sample) { return EncodePng(sample.mask.ToImage())->size(); }
size_t FromCocoRle(const Sample& sample) {
  return DecodeCocoRle(sample.rle, sample.mask.size())->words().size_bytes();
}
size_t JpegFrame(const Sample& sample) { return EncodeJpeg(sample.picture, false)->size(); }
size_t JpegFullRangeFrame(const Sample& sample) { return EncodeJpeg(sample.picture, true)->size(); }
size_t JpegCrops(const Sample& sample) {
  size_t bytes = 0;
  for (const Component& object : sample.objects.components()) {
    bytes += EncodeJpeg(Crop(sample.picture, object.box), false)->size();
  }
  return bytes;
}

void AtBothSizes(benchmark::internal::Benchmark* entry) {
  entry->Arg(360)->Arg(2160)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(Time, coco_rle, CocoRle)->Apply(AtBothSizes);
BENCHMARK_CAPTURE(Time, packed_bits, PackedBits)->Apply(AtBothSizes);
BENCHMARK_CAPTURE(Time, png, Png)->Apply(AtBothSizes);
BENCHMARK_CAPTURE(Time, png_through_libpng, LibPng)->Apply(AtBothSizes);
BENCHMARK_CAPTURE(Time, decode_coco_rle, FromCocoRle)->Apply(AtBothSizes);
BENCHMARK_CAPTURE(Time, jpeg_frame, JpegFrame)->Apply(AtBothSizes);
BENCHMARK_CAPTURE(Time, jpeg_full_range_frame, JpegFullRangeFrame)->Apply(AtBothSizes);
BENCHMARK_CAPTURE(Time, jpeg_crops, JpegCrops)->Apply(AtBothSizes);

}  // namespace
}  // namespace rankmask
