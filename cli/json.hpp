#pragma once

#include <cmath>

#include "console.hpp"
#include "facespace/base/json.hpp"
#include "facespace/detect/face.hpp"

namespace facespace::cli {

inline void print_json(const Json& value) { print_verbatim(json_line(value)); }

/// To a hundredth of a pixel.
inline Json json_of(const Point& point) { return {std::round(point.x * 100) / 100, std::round(point.y * 100) / 100}; }

inline Json json_of_landmarks(std::span<const Point> points) {
  Json list = Json::array();
  for (const Point& point : points) list.push_back(json_of(point));
  return list;
}

inline Json json_of(const Box& box) { return {box.x, box.y, box.width, box.height}; }

inline Json json_of(const Face& face) {
  return {{"box", json_of(face.box)},
          {"score", face.score},
          {"eyes", face.eyes ? Json{json_of((*face.eyes)[0]), json_of((*face.eyes)[1])} : Json()},
          {"mouth", face.mouth ? json_of(*face.mouth) : Json()}};
}

}  // namespace facespace::cli
