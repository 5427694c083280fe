#pragma once

#include "facespace/appearance/compositional.hpp"
#include "facespace/appearance/portrait.hpp"
#include "facespace/appearance/regression.hpp"
#include "facespace/appearance/starts.hpp"

namespace facespace::appearance {

/// Gives a fit its cost. It has few modes, so that it cannot explain a wrong fit away.
struct Judge {
  TextureLevel level;
  double limit = 0;
};

struct Parts {
  AppearanceOptions options;
  std::size_t images = 0;
  ShapeModel shape;
  Portrait portrait;
  Starts starts;
  std::vector<Regression> cascade;
  std::vector<Compositional> levels;  ///< Coarse to fine.
  Judge judge;
};

}  // namespace facespace::appearance
