#include "solvers/batch/background/relighting.h"

#include <cmath>

#include <opencv2/imgproc.hpp>

#include "solvers/batch/bases.h"

namespace rankmask {
namespace {

const cv::Size kThumbnail(40, 30);
constexpr double kDark = 4;  // Keeps black from dividing by zero.
constexpr int kRounds = 12;
constexpr double kReachCells = 2.5;
// A cell whose ratio is much further than this share from the field around it shows an object.
constexpr double kAgreement = 0.06;
constexpr double kInertia = 0.05;

}  // namespace

Matrix Thumbnails(std::span<const Picture> frames) {
  Matrix thumbnails(kThumbnail.area(), frames.size());
  for (Index j = 0; j < thumbnails.cols(); ++j) {
    cv::Mat luma;
    frames[j].y.convertTo(luma, CV_32F);
    cv::resize(luma, luma, kThumbnail, 0, 0, cv::INTER_AREA);
    luma.convertTo(cv::Mat(kThumbnail, CV_64F, thumbnails.col(j).data()), CV_64F);
  }
  return thumbnails;
}

// The field starts flat and takes small steps towards the ratios that nearly agree with it. So it
// follows a lamp or a cloud, whose edge is soft, and cannot cross the outline of an object.
Relighting FitRelighting(const Vector& frame, const Vector& reference, cv::Size size) {
  Vector log_ratios = ((reference.array() + kDark) / (frame.array() + kDark)).log();
  const double overall = Quantile(log_ratios, 0.5);
  const cv::Mat ratios(kThumbnail, CV_64FC1, log_ratios.data());
  cv::Mat field(kThumbnail, CV_64FC1, cv::Scalar(overall));
  for (int round = 0; round < kRounds; ++round) {
    const cv::Mat misfit = ratios - field;
    cv::Mat trust;
    cv::exp(misfit.mul(misfit, -1 / (kAgreement * kAgreement)), trust);
    cv::Mat pull;
    cv::GaussianBlur(trust.mul(misfit), pull, {}, kReachCells);
    cv::GaussianBlur(trust, trust, {}, kReachCells);
    field += pull / (trust + kInertia);
    cv::GaussianBlur(field, field, {}, 1);
  }
  Relighting relighting{static_cast<float>(std::exp(overall)), {}};
  field.convertTo(field, CV_32F);
  cv::exp(field, field);
  cv::resize(field, relighting.local, size);
  return relighting;
}

}  // namespace rankmask
