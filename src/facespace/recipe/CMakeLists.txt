facespace_layer(recipe
  HEADERS align.hpp aligner.hpp face_choice.hpp face_cutter.hpp recipe.hpp shape_aligner.hpp
  SOURCES align.cpp aligner.cpp face_choice.cpp face_cutter.cpp find_faces.cpp framing.cpp recipe.cpp recipe_text.cpp
          shape_aligner.cpp steps.cpp
  LIBRARIES deps::opencv_core
  TESTS align_test.cpp recipe_test.cpp)
