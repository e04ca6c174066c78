#include "pipeline/demo_scene.h"

#include <array>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace rankmask {
namespace {

// Places and sizes are shares of the picture. Colours are Y, U and V.
using Colour = std::array<int, 3>;

constexpr double kHedgeTop = 0.2;
constexpr double kHedgeBottom = 0.42;
constexpr double kHedgeLeft = 0.55;
constexpr double kSwayPixels = 1.5;
constexpr int kNoiseMargin = 64;
constexpr int kNoiseZero = 128;
constexpr double kNoiseSigma = 2;

struct Mover {
  bool is_car;
  double ground;  // Where it touches the street.
  double speed;   // Picture widths a second; negative goes left.
  double first_seconds;
  double period_seconds;
  Colour colour;
};

// The street is empty at time zero, and never again once the first walker has come.
constexpr std::array kMovers = {
    Mover{false, 0.56, 0.07, 0.5, 17, {60, 150, 120}},
    Mover{false, 0.59, -0.055, 3, 22, {105, 110, 175}},
    Mover{true, 0.76, -0.16, 1.5, 9, {175, 120, 132}},
    Mover{true, 0.95, 0.21, 4, 7.3, {120, 165, 105}},
};

// Paints shapes given in shares onto a plane of any size.
class Brush {
 public:
  explicit Brush(cv::Mat plane) : plane_(std::move(plane)) {}

  void Box(double left, double top, double width, double height, int value) {
    cv::rectangle(plane_, cv::Rect(At(left, top), At(left + width, top + height)), value,
                  cv::FILLED);
  }
  void Disc(double x, double y, double radius, int value) {
    cv::circle(plane_, At(x, y), cvRound(radius * plane_.rows), value, cv::FILLED);
  }

 private:
  cv::Point At(double x, double y) const {
    return {cvRound(x * plane_.cols), cvRound(y * plane_.rows)};
  }

  cv::Mat plane_;
};

// `shade` turns a colour into the plane's value, so one drawing serves the picture and the mask.
template <typename Shade>
void PaintMovers(const cv::Mat& plane, double seconds, Shade shade) {
  constexpr Colour kDark = {40, 128, 128};
  constexpr Colour kGlass = {150, 140, 118};
  constexpr Colour kSkin = {185, 112, 150};
  Brush brush(plane);
  for (const Mover& mover : kMovers) {
    if (seconds < mover.first_seconds) continue;
    const double width = mover.is_car ? 0.16 : 0.032;
    const double travel =
        mover.speed * std::fmod(seconds - mover.first_seconds, mover.period_seconds);
    const double x = (mover.speed > 0 ? -width : 1) + travel;
    const double y = mover.ground;
    if (mover.is_car) {
      brush.Box(x, y - 0.085, width, 0.065, shade(mover.colour));
      brush.Box(x + 0.03, y - 0.135, 0.095, 0.055, shade(mover.colour));
      brush.Box(x + 0.04, y - 0.122, 0.075, 0.034, shade(kGlass));
      brush.Disc(x + 0.035, y - 0.022, 0.022, shade(kDark));
      brush.Disc(x + 0.125, y - 0.022, 0.022, shade(kDark));
    } else {
      brush.Box(x + 0.004, y - 0.07, width - 0.008, 0.07, shade(kDark));
      brush.Box(x, y - 0.145, width, 0.08, shade(mover.colour));
      brush.Disc(x + width / 2, y - 0.16, 0.02, shade(kSkin));
    }
  }
}

void PaintStreet(const cv::Mat& plane, int channel) {
  Brush brush(plane);
  const auto box = [&](double left, double top, double width, double height, Colour colour) {
    brush.Box(left, top, width, height, colour[channel]);
  };
  box(0, 0, 1, kHedgeBottom, {190, 146, 116});
  box(0, 0.06, kHedgeLeft, kHedgeBottom, {135, 114, 146});
  for (int i = 0; i < 6; ++i) {
    for (const double top : {0.11, 0.25}) box(0.03 + 0.087 * i, top, 0.05, 0.09, {80, 138, 122});
  }
  box(kHedgeLeft, kHedgeTop, 1, kHedgeBottom, {95, 108, 112});
  box(0, kHedgeBottom, 1, 1, {155, 124, 130});
  box(0, 0.61, 1, 1, {85, 130, 127});
  for (int i = 0; i < 7; ++i) box(0.03 + 0.15 * i, 0.785, 0.07, 0.012, {200, 128, 128});
}

cv::Rect HedgeArea(cv::Size size) {
  return {cv::Point(cvRound(kHedgeLeft * size.width), cvRound(kHedgeTop * size.height)),
          cv::Point(size.width, cvRound(kHedgeBottom * size.height))};
}

void AddTexture(cv::Mat area, double sigma, cv::RNG& random) {
  cv::Mat grain(area.size(), CV_32F);
  random.fill(grain, cv::RNG::NORMAL, 0, sigma);
  cv::GaussianBlur(grain, grain, {}, 1.2);
  cv::add(area, grain, area, cv::noArray(), CV_8U);
}

// Each band of the hedge slides sideways by a fraction of a pixel or two, out of step with the
// next.
void Sway(const cv::Mat& still, cv::Mat moved, double seconds) {
  constexpr int kBandRows = 4;
  constexpr int kMargin = 3;
  for (int top = 0; top + kBandRows <= still.rows; top += kBandRows) {
    const double shift = kSwayPixels * std::sin(4 * seconds + 0.1 * top);
    const int whole = cvFloor(shift);
    const cv::Rect band(kMargin, top, still.cols - 2 * kMargin, kBandRows);
    cv::addWeighted(still(band + cv::Point(whole, 0)), 1 - (shift - whole),
                    still(band + cv::Point(whole + 1, 0)), shift - whole, 0, moved(band));
  }
}

}  // namespace

DemoScene::DemoScene(cv::Size size)
    : size_(size),
      street_(Picture::Allocate(size, true)),
      noise_(size + cv::Size(kNoiseMargin, kNoiseMargin), CV_8UC1) {
  PaintStreet(street_.y, 0);
  PaintStreet(street_.u, 1);
  PaintStreet(street_.v, 2);
  cv::RNG random(1);
  AddTexture(street_.y, 14, random);
  AddTexture(street_.y(HedgeArea(size)), 90, random);
  random.fill(noise_, cv::RNG::NORMAL, kNoiseZero, kNoiseSigma);
}

Picture DemoScene::Render(double seconds) const {
  Picture picture = street_.Clone();
  Sway(street_.y(HedgeArea(size_)), picture.y(HedgeArea(size_)), seconds);
  PaintMovers(picture.y, seconds, [](const Colour& colour) { return colour[0]; });
  PaintMovers(picture.u, seconds, [](const Colour& colour) { return colour[1]; });
  PaintMovers(picture.v, seconds, [](const Colour& colour) { return colour[2]; });

  // A random window onto one sheet of noise is as good as fresh noise, and nearly free.
  cv::RNG random(std::llround(seconds * 1000) * 2654435761U + 1);
  const int left = random.uniform(0, kNoiseMargin);
  const cv::Rect window({left, random.uniform(0, kNoiseMargin)}, size_);
  const double light = 1 + 0.08 * std::sin(0.35 * seconds);
  cv::addWeighted(picture.y, light, noise_(window), 1, -kNoiseZero, picture.y);
  return picture;
}

cv::Mat DemoScene::TrueMask(double seconds) const {
  cv::Mat mask = cv::Mat::zeros(size_, CV_8UC1);
  PaintMovers(mask, seconds, [](const Colour&) { return 255; });
  return mask;
}

}  // namespace rankmask
