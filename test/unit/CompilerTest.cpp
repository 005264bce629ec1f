//===- CompilerTest.cpp - The library's public interface ------------------===//

#include "quant-opt/Compiler/Compiler.h"

#include <array>
#include <fstream>
#include <gtest/gtest.h>
#include <random>
#include <sstream>
#include <thread>

using namespace quantopt;

static std::string readExample() {
  std::ostringstream bytes;
  bytes << std::ifstream(EXAMPLE_MODEL, std::ios::binary).rdbuf();
  return bytes.str();
}

TEST(Compiler, DescribesOpenAndCompiledShapes) {
  Result<Model> model = Model::load(EXAMPLE_MODEL);
  ASSERT_TRUE(model);
  EXPECT_EQ(model->getInputs().at(0).name, "image");
  EXPECT_EQ(model->getInputs().at(0).shape,
            (std::vector<int64_t>{-1, 8, 8, 1}));

  Result<CompiledModel> compiled =
      model->compile({.shapes = {{"image", {3, 8, 8, 1}}}});
  ASSERT_TRUE(compiled);
  EXPECT_EQ(compiled->outputs.at(0).shape, (std::vector<int64_t>{3, 10}));
  EXPECT_EQ(compiled->outputs.at(0).getByteSize(), 120U);
}

TEST(Compiler, ErrorsAreValues) {
  Result<Model> model = Model::parse("<html>", "page.tflite");
  ASSERT_FALSE(model);
  EXPECT_TRUE(
      model.error().messages.at(0).starts_with("page.tflite: expected"));
}

TEST(Compiler, RefusesABadWorkspace) {
  Result<CompiledModel> compiled = Model::load(EXAMPLE_MODEL)->compile();
  ASSERT_TRUE(compiled);
  Result<Executable> executable = compiled->load();
  ASSERT_TRUE(executable);
  alignas(64) std::array<char, 64> memory{};
  for (char *workspace : {static_cast<char *>(nullptr), &memory[32]}) {
    std::optional<Error> error = executable->run(nullptr, nullptr, workspace);
    ASSERT_TRUE(error);
    EXPECT_NE(error->messages.at(0).find("workspace"), std::string::npos);
  }
}

TEST(Compiler, GivesTheSameObjectOnEveryThread) {
  Result<Model> shared = Model::load(EXAMPLE_MODEL);
  ASSERT_TRUE(shared);
  std::array<std::string, 3> objects;
  {
    std::jthread first([&] { objects[0] = shared->compile()->object; });
    std::jthread second([&] { objects[1] = shared->compile()->object; });
    objects[2] = Model::load(EXAMPLE_MODEL)->compile()->object;
  }
  EXPECT_FALSE(objects[0].empty());
  EXPECT_TRUE(objects[0] == objects[1] && objects[0] == objects[2]);
}

TEST(Compiler, RefusesACutOffModel) {
  std::string bytes = readExample();
  for (size_t size = 0; size < bytes.size() - 64; size += 61) {
    Result<Model> model = Model::parse(bytes.substr(0, size), "cut.tflite");
    ASSERT_FALSE(model) << size;
    ASSERT_FALSE(model.error().messages.empty()) << size;
  }
}

TEST(Compiler, ExplainsOrAcceptsADamagedModel) {
  const std::string bytes = readExample();
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    std::string damaged = bytes;
    // The tables follow the weights.
    for (int i = 0; i < 2; ++i)
      damaged[bytes.size() - 1 - random() % 8000] =
          static_cast<char>(trial % 2 == 0 ? random() : random() % 8);
    Result<Model> model = Model::parse(damaged, "damaged.tflite");
    Result<std::string> graph =
        model ? model->print(Stage::Info) : model.error();
    if (graph)
      continue;
    ++refused;
    ASSERT_FALSE(graph.error().messages.empty()) << trial;
  }
  EXPECT_GT(refused, 100);
}

TEST(Compiler, SavesAndLoadsState) {
  Result<Model> model = Model::parse(R"(
    !t = tensor<f32>
    qgraph.variable @total = dense<5.0> : !t
    func.func @main(%x: !t) -> !t {
      %old = qgraph.read @total : !t
      %new = qgraph.add %old, %x : (!t, !t) -> !t
      qgraph.assign @total, %new : !t
      return %old : !t
    })",
                                     "total.mlir");
  ASSERT_TRUE(model);
  Result<CompiledModel> compiled = model->compile();
  ASSERT_TRUE(compiled);
  ASSERT_EQ(compiled->stateSize, sizeof(float));
  EXPECT_EQ(compiled->variables.at(0).name, "total");
  Result<Executable> executable = compiled->load();
  ASSERT_TRUE(executable);

  alignas(64) std::array<char, 256> workspace{};
  ASSERT_LE(compiled->workspaceSize, workspace.size());
  auto addTwo = [&](float &state) {
    float two = 2;
    float old = 0;
    std::array<const void *, 1> inputs{&two};
    std::array<void *, 2> outputs{&old, &state};
    EXPECT_FALSE(
        executable->run(inputs.data(), outputs.data(), workspace.data()));
    return old;
  };
  alignas(64) float first = 0;
  alignas(64) float second = 0;
  executable->resetState(&first);
  EXPECT_EQ(addTwo(first), 5);
  std::string file = compiled->saveState(&first);
  EXPECT_FALSE(compiled->loadState(file, &second));
  EXPECT_EQ(addTwo(second), 7);
  EXPECT_TRUE(compiled->loadState(file + "x", &second));
  EXPECT_EQ(addTwo(second), 9);
}
