set(schema ${CMAKE_CURRENT_SOURCE_DIR}/TFLite/Schema.fbs)
add_custom_command(OUTPUT Schema_generated.h
  COMMAND flatbuffers::flatc --cpp --scoped-enums ${schema}
  DEPENDS ${schema})

add_quant_opt_library(Import
  Schema_generated.h
  TFLite/Convolution.cpp
  TFLite/Elementwise.cpp
  TFLite/Importer.cpp
  TFLite/Movement.cpp
  TFLite/Node.cpp
  TFLite/Operators.cpp
  TFLite/Reduction.cpp
  TFLite/Subgraph.cpp
  LINK_LIBS QuantOptDialect)
target_include_directories(QuantOptImport SYSTEM PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR}
  $<TARGET_PROPERTY:flatbuffers::flatbuffers,INTERFACE_INCLUDE_DIRECTORIES>)
