// Shows a scene and then an object to the solver and to the adapter. Fails unless both find it.

#include <rankmask/opencv.h>
#include <rankmask/solver.h>

#include <iostream>

int main() {
  cv::Mat frame(120, 160, CV_8UC1);
  cv::randu(frame, 60, 120);
  const cv::Rect object(64, 40, 32, 40);

  const auto solver = rankmask::MakeSolver({}, frame.size()).value();
  const cv::Ptr<cv::BackgroundSubtractor> subtractor = rankmask::CreateBackgroundSubtractor();
  rankmask::BitMask bits;
  cv::Mat mask;
  for (int i = 0; i < 110; ++i) {
    if (i == 100) frame(object) = 250;
    solver->Step({frame, {}, {}}, i / 25.0, bits);
    subtractor->apply(frame, mask);
  }

  std::cout << bits.Count() << " pixels of " << object.area() << "\n";
  const bool found = cv::countNonZero(mask(object)) > object.area() * 0.9 &&
                     cv::countNonZero(mask) < object.area() * 1.5;
  return found && cv::norm(mask, bits.ToImage()) == 0 ? 0 : 1;
}
