#pragma once

#include <string>
#include <vector>

#include "solvers/picture.h"
#include "tests/support/temp_folder.h"

// Makers of test input. They throw on failure, which fails the test.

namespace rankmask {

using Arguments = std::vector<std::string>;

// Runs Debian's ffmpeg quietly, without a shell.
void Ffmpeg(const Arguments& arguments);

// Good H.264 with a keyframe every 20 frames.
Arguments H264Arguments();

// The file's ending picks the container, and `encoding` is ffmpeg's output options. The frames
// are all of one size, and all grey or all in colour.
void WriteClip(const std::string& file, const std::vector<Picture>& frames, int fps,
               const Arguments& encoding = H264Arguments());

// The first frames of DemoScene(size).
std::vector<Picture> DemoFrames(cv::Size size, int fps, int count);

// Intersection over union of two CV_8UC1 masks; 1 if both are empty.
double Overlap(const cv::Mat& a, const cv::Mat& b);

// Writes certificate.pem, self-signed for 127.0.0.1 and localhost, and key.pem.
void WriteCertificate(const TempFolder& folder);

}  // namespace rankmask
