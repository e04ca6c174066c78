#include "tests/support/clips.h"

#include <fmt/format.h>

#include <opencv2/core.hpp>

#include "pipeline/demo_scene.h"
#include "tests/support/process.h"

namespace rankmask {
namespace {

void RunTool(const Arguments& command) {
  Process tool(command);
  if (tool.Wait() != 0) {
    throw std::runtime_error(fmt::format("{} failed: {}", fmt::join(command, " "), tool.err()));
  }
}

Arguments Joined(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

void Ffmpeg(const Arguments& arguments) {
  RunTool(Joined({"ffmpeg", "-nostdin", "-v", "error", "-y"}, arguments));
}

Arguments H264Arguments() {
  return {"-c:v", "libx264", "-preset", "veryfast", "-crf", "18", "-g", "20", "-threads", "1"};
}

void WriteClip(const std::string& file, const std::vector<Picture>& frames, int fps,
               const Arguments& encoding) {
  std::string raw;
  for (const Picture& frame : frames) {
    for (const cv::Mat& plane : {frame.y, frame.u, frame.v}) {
      for (int y = 0; y < plane.rows; ++y) raw.append(plane.ptr<char>(y), plane.cols);
    }
  }
  const TempFolder scratch;
  const Picture& first = frames.at(0);
  const Arguments input = {"-f",       "rawvideo",
                           "-pix_fmt", first.has_colour() ? "yuv420p" : "gray",
                           "-s",       fmt::format("{}x{}", first.y.cols, first.y.rows),
                           "-r",       std::to_string(fps),
                           "-i",       scratch.Write("frames.yuv", raw)};
  Ffmpeg(Joined(Joined(input, encoding), {file}));
}

std::vector<Picture> DemoFrames(cv::Size size, int fps, int count) {
  const DemoScene scene(size);
  std::vector<Picture> frames;
  frames.reserve(count);
  for (int i = 0; i < count; ++i) frames.push_back(scene.Render(1.0 * i / fps));
  return frames;
}

double Overlap(const cv::Mat& a, const cv::Mat& b) {
  const int either = cv::countNonZero(a | b);
  return either == 0 ? 1 : 1.0 * cv::countNonZero(a & b) / either;
}

void WriteCertificate(const TempFolder& folder) {
  RunTool({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
           "-nodes", "-days", "2", "-subj", "/CN=localhost", "-addext",
           "subjectAltName=IP:127.0.0.1,DNS:localhost", "-keyout", folder / "key.pem", "-out",
           folder / "certificate.pem"});
}

}  // namespace rankmask
