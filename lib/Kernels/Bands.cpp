//===- Bands.cpp - Kernels that go row by row -----------------------------===//

#include "Bands.h"

using namespace mlir;
using namespace mlir::qgraph;
using namespace mlir::qexec;

Address RowLayout::locate(KernelBuilder &b, Value buffer,
                          const Index &row) const {
  return {buffer, (ringRows == 0 ? row : b.remainder(row + shift, ringRows)) *
                      rowBytes};
}

void Band::forEachRow(KernelBuilder &b,
                      function_ref<void(Index, const Address &)> body) const {
  b.loop(0, count, [&](const Index &index) {
    body(first + index, {buffers.output, index * outputRowBytes});
  });
}

void qexec::forEachImageOfShare(
    KernelBuilder &b, Value result,
    function_ref<void(Index, const IndexRange &)> body) {
  ImageShape shape(result);
  int64_t height = shape.height;
  if (!b.part)
    return b.loop(shape.batch,
                  [&](const Index &image) { body(image, {0, height}); });
  IndexRange share = b.getShare(shape.batch * height);
  Index first = b.quotient(share.begin, height);
  // An empty share has no image, even if it lies inside one.
  Index end = b.min(b.quotient(share.end + (height - 1), height),
                    first + (share.end - share.begin));
  b.loop(first, end, [&](const Index &image) {
    body(image, {b.max(share.begin - image * height, 0),
                 b.min(share.end - image * height, height)});
  });
}

Value qexec::viewImage(KernelBuilder &b, Value buffer, Value tensor,
                       const Index &image) {
  ImageShape shape(tensor);
  int64_t bytes = shape.height * shape.rowBytes;
  return shape.batch == 1 ? buffer : b.view({buffer, image * bytes}, bytes);
}

RowLayout qexec::getWholeLayout(Value tensor) {
  ImageShape shape(tensor);
  return {shape.height == 1 ? 0 : shape.rowBytes};
}

Kernel qexec::getKernelByBands(Operation *op, ValueRange inputs,
                               BandKernel band) {
  Kernel kernel{.inputs = inputs, .isDivisible = true, .band = std::move(band)};
  kernel.emit = [result = op->getResult(0), tensors = kernel.inputs,
                 emitBand = kernel.band->emit](KernelBuilder &b,
                                               const KernelBuffers &whole) {
    ImageShape shape(result);
    auto layouts = llvm::map_to_vector(tensors, getWholeLayout);
    forEachImageOfShare(
        b, result, [&](const Index &image, const IndexRange &rows) {
          Values images;
          for (auto [buffer, tensor] : llvm::zip_equal(whole.inputs, tensors))
            images.push_back(viewImage(b, buffer, tensor, image));
          Index first = image * shape.height + rows.begin;
          Value output =
              b.view({whole.output, first * shape.rowBytes}, shape.rowBytes);
          emitBand(b, {{images, whole.tables, output, whole.scratch},
                       layouts,
                       rows.begin,
                       rows.end - rows.begin,
                       shape.rowBytes});
        });
  };
  return kernel;
}
