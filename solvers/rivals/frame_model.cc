#include "solvers/rivals/frame_model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include <opencv2/imgproc.hpp>

#include "solvers/reduced_size.h"

namespace rankmask {
namespace {

constexpr uint32_t kLayout = 1;

// The mean, the spreads and the basis follow, as floats.
struct Header {
  std::array<char, 16> method{};
  uint32_t layout = kLayout;
  int32_t width = 0;
  int32_t height = 0;
  int32_t rank = 0;
  float noise = 0;
};

Header HeaderFor(const ModelOwner& owner) {
  Header header{.width = owner.frame.width, .height = owner.frame.height};
  owner.method.copy(header.method.data(), header.method.size());
  return header;
}

template <typename Floats>
void Append(const Floats& values, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
}

// False if a value is not a number of at most this size.
template <typename Floats>
bool Take(std::string_view& bytes, float limit, Floats& values) {
  bytes.remove_prefix(
      bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(float)));
  return (values.array().abs() <= limit).all();
}

bool IsOrthonormal(const FrameSubspace& subspace) {
  constexpr float kSlack = 0.05F;
  for (Eigen::Index k = 0; k < subspace.basis.cols(); ++k) {
    Eigen::VectorXf products = subspace.Coefficients(subspace.basis.col(k));
    products[k] -= 1;
    if (products.norm() > kSlack) return false;
  }
  return true;
}

}  // namespace

cv::Size WorkingGrid(cv::Size frame) {
  constexpr double kMostPixels = 28000;
  return ReducedSize(frame, kMostPixels);
}

void ToFrameVector(const Picture& picture, cv::Size grid, FrameVector& x) {
  x.setConstant(static_cast<Eigen::Index>(kFramePlanes) * grid.area(), kNeutralChroma);
  const std::array planes = {&picture.y, &picture.u, &picture.v};
  cv::Mat reduced;
  for (int plane = 0; plane < (picture.has_colour() ? kFramePlanes : 1); ++plane) {
    cv::resize(*planes[plane], reduced, grid, 0, 0, cv::INTER_AREA);
    reduced.convertTo(PlaneOf(x, plane, grid), CV_32F);
  }
}

Picture ToPicture(FrameVector x, cv::Size grid, cv::Size size) {
  Picture picture = Picture::Allocate(size, true);
  const std::array planes = {&picture.y, &picture.u, &picture.v};
  cv::Mat levels;
  for (int plane = 0; plane < kFramePlanes; ++plane) {
    PlaneOf(x, plane, grid).convertTo(levels, CV_8U);
    cv::resize(levels, *planes[plane], planes[plane]->size(), 0, 0, cv::INTER_CUBIC);
  }
  return picture;
}

std::string SaveFrameModel(const FrameModel& model, const ModelOwner& owner) {
  Header header = HeaderFor(owner);
  header.rank = static_cast<int32_t>(model.subspace.basis.cols());
  header.noise = model.noise;
  std::string bytes(reinterpret_cast<const char*>(&header), sizeof(header));
  Append(model.mean, bytes);
  Append(model.subspace.spreads, bytes);
  Append(model.subspace.basis, bytes);
  return bytes;
}

absl::StatusOr<FrameModel> LoadFrameModel(std::string_view bytes, const ModelOwner& owner) {
  const absl::Status damaged = absl::DataLossError("the model is damaged");
  Header header;
  if (bytes.size() < sizeof(header)) return damaged;
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&header), sizeof(header)));
  if (header.method != HeaderFor(owner).method) {
    return absl::FailedPreconditionError("the model is for another method");
  }
  if (header.layout > kLayout) return absl::UnimplementedError("the model is from a newer release");
  if (cv::Size(header.width, header.height) != owner.frame || header.rank > owner.max_rank) {
    return absl::FailedPreconditionError("the model is for another frame size or rank");
  }
  const Eigen::Index length = Eigen::Index{kFramePlanes} * WorkingGrid(owner.frame).area();
  if (header.rank < 0 || bytes.size() != sizeof(float) * (length + header.rank * (length + 1))) {
    return damaged;
  }
  FrameModel model{FrameVector(length),
                   {Eigen::MatrixXf(length, header.rank), Eigen::VectorXf(header.rank)},
                   header.noise};
  if (!(model.noise > 0 && model.noise < 1e3) || !Take(bytes, 1e4, model.mean) ||
      !Take(bytes, 1e9, model.subspace.spreads) || !Take(bytes, 2, model.subspace.basis) ||
      !IsOrthonormal(model.subspace)) {
    return damaged;
  }
  return model;
}

}  // namespace rankmask
