#pragma once

#include <glib.h>

#include <memory>
#include <string>

namespace rankmask {

// Owns one reference to an object of a C library.
template <auto Release>
struct Releaser {
  template <typename Object>
  void operator()(Object* object) const {
    Release(object);
  }
};

template <typename Object, auto Release>
using Handle = std::unique_ptr<Object, Releaser<Release>>;

inline std::string Text(const char* text) { return text == nullptr ? "" : text; }

// Copies and frees a string that GLib allocated.
inline std::string TakeString(char* text) { return Text(Handle<char, g_free>(text).get()); }

}  // namespace rankmask
