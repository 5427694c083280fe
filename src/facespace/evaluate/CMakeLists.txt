facespace_layer(evaluate
  HEADERS evaluate.hpp evaluate_options.hpp metrics.hpp
  SOURCES evaluate.cpp evaluate_options.cpp groups.cpp json.cpp metrics.cpp pool.cpp ranking.cpp scores.cpp splits.cpp summary.cpp
          tables.cpp
  LIBRARIES deps::re2 nlohmann_json::nlohmann_json
  TESTS evaluate_test.cpp)
