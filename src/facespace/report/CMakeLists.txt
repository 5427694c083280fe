facespace_layer(report
  HEADERS appearance_report.hpp channel_report.hpp report.hpp
  SOURCES appearance_report.cpp axis.cpp channel_report.cpp face_space_section.cpp figures.cpp misses_section.cpp page.cpp
          plot.cpp relief_section.cpp report.cpp templates.cpp
  LIBRARIES deps::mustache deps::opencv_core)
