facespace_layer(channel
  HEADERS follower.hpp labelling.hpp
  SOURCES answers.cpp baselines.cpp bonds.cpp bursts.cpp clusters.cpp consensus.cpp corrected.cpp enrolling.cpp follower.cpp forest.cpp graph.cpp labelling.cpp likeness.cpp outputs.cpp
          space.cpp tracked_pca.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  TESTS channel_test.cpp)
