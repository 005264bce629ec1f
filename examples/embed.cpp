// Loads a model, compiles it and runs it on zeros, all in this process:
//
//   embed digits.tflite

#include <quant-opt/Compiler/Compiler.h>

#include <iostream>

static int report(const quantopt::Error &error) {
  for (const std::string &message : error.messages)
    std::cerr << "error: " << message << "\n";
  return 1;
}

int main(int argc, char **argv) {
  if (argc != 2)
    return report({{"usage: embed MODEL"}});
  auto model = quantopt::Model::load(argv[1]);
  if (!model)
    return report(model.error());

  quantopt::CompileOptions options;
  options.note = [](const std::string &line) {
    std::cerr << "note: " << line << "\n";
  };
  auto compiled = model->compile(options);
  if (!compiled)
    return report(compiled.error());
  // compiled->object and compiled->header are what quant-compile writes.
  auto executable = compiled->load();
  if (!executable)
    return report(executable.error());

  std::vector<std::vector<char>> buffers;
  auto allocate = [&](const std::vector<quantopt::TensorInfo> &tensors) {
    std::vector<void *> pointers;
    for (const quantopt::TensorInfo &info : tensors) {
      std::cout << info.name << ": " << formatType(info) << "\n";
      pointers.push_back(buffers.emplace_back(info.getByteSize()).data());
    }
    return pointers;
  };
  std::vector<void *> inputs = allocate(compiled->inputs);
  std::vector<void *> outputs = allocate(compiled->outputs);
  struct alignas(quantopt::Executable::workspaceAlignment) Block {};
  std::vector<Block> workspace(compiled->workspaceSize / sizeof(Block) + 1);
  if (auto error =
          executable->run(inputs.data(), outputs.data(), workspace.data()))
    return report(*error);

  std::cout << "ran " << compiled->layers.size()
            << " layers; the last output's bytes begin" << std::hex;
  for (size_t i = 0; i < std::min<size_t>(8, buffers.back().size()); ++i)
    std::cout << " " << +static_cast<unsigned char>(buffers.back()[i]);
  std::cout << "\n";
}
