set(schema ${CMAKE_CURRENT_SOURCE_DIR}/TFLite/Schema.fbs)
add_custom_command(OUTPUT Schema_generated.h
  COMMAND flatbuffers::flatc --cpp --scoped-enums ${schema}
  DEPENDS ${schema})

protobuf_generate_cpp(protoSources protoHeaders GraphDef/GraphDef.proto)
set_source_files_properties(${protoSources} PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -w)

add_quant_opt_library(Import
  Schema_generated.h ${protoSources} ${protoHeaders}
  GraphDef/Arrays.cpp
  GraphDef/Constant.cpp
  GraphDef/Float.cpp
  GraphDef/Graph.cpp
  GraphDef/Importer.cpp
  GraphDef/Movement.cpp
  GraphDef/Node.cpp
  GraphDef/Quantized.cpp
  NodeBuilder.cpp
  ONNX/Codes.cpp
  ONNX/Elementwise.cpp
  ONNX/Graph.cpp
  ONNX/Importer.cpp
  ONNX/Indexing.cpp
  ONNX/Node.cpp
  ONNX/Pooling.cpp
  ONNX/Products.cpp
  ONNX/Quantized.cpp
  ONNX/Reduction.cpp
  ONNX/Resize.cpp
  ONNX/Shapes.cpp
  ONNX/Tensor.cpp
  ONNX/Windows.cpp
  TFLite/Activation.cpp
  TFLite/Arithmetic.cpp
  TFLite/Cast.cpp
  TFLite/Convolution.cpp
  TFLite/FixedFunctions.cpp
  TFLite/Image.cpp
  TFLite/Importer.cpp
  TFLite/Indexing.cpp
  TFLite/Join.cpp
  TFLite/Movement.cpp
  TFLite/Node.cpp
  TFLite/Normalization.cpp
  TFLite/Operators.cpp
  TFLite/Products.cpp
  TFLite/Reduction.cpp
  TFLite/Selection.cpp
  TFLite/Subgraph.cpp
  LINK_LIBS QuantOptDialect)
target_include_directories(QuantOptImport SYSTEM PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR} ${Protobuf_INCLUDE_DIRS}
  ${ONNX_INCLUDE_DIR}
  $<TARGET_PROPERTY:flatbuffers::flatbuffers,INTERFACE_INCLUDE_DIRECTORIES>)
link_shared_library(QuantOptImport ${Protobuf_LIBRARY} ${ONNX_PROTO_LIBRARY})
target_compile_options(QuantOptImport PRIVATE -DONNX_ML=1 -DONNX_NAMESPACE=onnx)
