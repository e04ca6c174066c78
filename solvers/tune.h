#pragma once
#include <cstdlib>
#ifdef FIXED
#define P(name, value) static_cast<float>(value)
#else
inline float TuneValue(const char* n, float d) { const char* v = std::getenv(n); return v ? std::atof(v) : d; }
#define P(name, value) ([] { static const float v = TuneValue(#name, value); return v; }())
#endif
