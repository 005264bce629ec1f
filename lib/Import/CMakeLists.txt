set(schema ${CMAKE_CURRENT_SOURCE_DIR}/TFLite/Schema.fbs)
add_custom_command(OUTPUT Schema_generated.h
  COMMAND flatbuffers::flatc --cpp --scoped-enums --gen-object-api
    --reflect-names ${schema}
  DEPENDS ${schema})

protobuf_generate_cpp(protoSources protoHeaders GraphDef/GraphDef.proto)
set_source_files_properties(${protoSources} PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -w)

add_quant_opt_library(Import
  Schema_generated.h ${protoSources} ${protoHeaders}
  GraphDef/Arrays.cpp
  GraphDef/Constant.cpp
  GraphDef/ControlFlow.cpp
  GraphDef/Elementwise.cpp
  GraphDef/Float.cpp
  GraphDef/Functions.cpp
  GraphDef/Graph.cpp
  GraphDef/Image.cpp
  GraphDef/Importer.cpp
  GraphDef/Movement.cpp
  GraphDef/Node.cpp
  GraphDef/Quantized.cpp
  GraphDef/Scope.cpp
  GraphDef/Structure.cpp
  Importers.cpp
  NodeBuilder.cpp
  ONNX/Attention.cpp
  ONNX/Blocks.cpp
  ONNX/Codes.cpp
  ONNX/ControlFlow.cpp
  ONNX/Convolution.cpp
  ONNX/Definitions.cpp
  ONNX/Einsum.cpp
  ONNX/Elementwise.cpp
  ONNX/Functions.cpp
  ONNX/Graph.cpp
  ONNX/Heads.cpp
  ONNX/Importer.cpp
  ONNX/Indexing.cpp
  ONNX/Microsoft.cpp
  ONNX/Node.cpp
  ONNX/Normalization.cpp
  ONNX/Operators.cpp
  ONNX/Pooling.cpp
  ONNX/Products.cpp
  ONNX/Quantized.cpp
  ONNX/Recurrent.cpp
  ONNX/Reduction.cpp
  ONNX/Resize.cpp
  ONNX/Sampling.cpp
  ONNX/Scatter.cpp
  ONNX/Shapes.cpp
  ONNX/Tensor.cpp
  ONNX/Windows.cpp
  Positions.cpp
  Regions.cpp
  TFLite/Activation.cpp
  TFLite/Arithmetic.cpp
  TFLite/Cast.cpp
  TFLite/ControlFlow.cpp
  TFLite/Convolution.cpp
  TFLite/Detection.cpp
  TFLite/FixedFunctions.cpp
  TFLite/Image.cpp
  TFLite/Importer.cpp
  TFLite/Indexing.cpp
  TFLite/Join.cpp
  TFLite/LSTM.cpp
  TFLite/LSTMCells.cpp
  TFLite/Movement.cpp
  TFLite/Node.cpp
  TFLite/Normalization.cpp
  TFLite/Operators.cpp
  TFLite/Options.cpp
  TFLite/Products.cpp
  TFLite/Reduction.cpp
  TFLite/SVDF.cpp
  TFLite/Scope.cpp
  TFLite/Selection.cpp
  TFLite/Sparse.cpp
  TFLite/Subgraph.cpp
  TFLite/Variables.cpp
  Taps.cpp
  UnsupportedOps.cpp
  LINK_LIBS QuantOptDialect)
target_include_directories(QuantOptImport SYSTEM PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR} ${Protobuf_INCLUDE_DIRS}
  ${ONNX_INCLUDE_DIR}
  $<TARGET_PROPERTY:flatbuffers::flatbuffers,INTERFACE_INCLUDE_DIRECTORIES>)
link_shared_library(QuantOptImport ${Protobuf_LIBRARY} ${ONNX_LIBRARY}
  ${ONNX_PROTO_LIBRARY})
# Without locales, FlexBuffers needs no library beside its header.
target_compile_options(QuantOptImport PRIVATE -DONNX_ML=1 -DONNX_NAMESPACE=onnx
  -DFLATBUFFERS_LOCALE_INDEPENDENT=0)
