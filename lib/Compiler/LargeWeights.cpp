//===- LargeWeights.cpp - At most two copies of the weights ---------------===//

#include "Internal.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/Object/ObjectFile.h"

#include <malloc.h>
#include <sys/mman.h>

using namespace mlir;
using namespace quantopt;

// `dontNeedIfMmap` does nothing with glibc.
void Source::dropPages() const {
  if (file->getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap)
    madvise(const_cast<char *>(file->getBufferStart()), file->getBufferSize(),
            MADV_DONTNEED);
}

void Model::Impl::releaseResources(ModuleOp other) {
  DenseSet<const void *> used;
  for (ModuleOp root : {module.get(), other})
    if (root)
      root.walk([&](Operation *op) {
        for (NamedAttribute attr : op->getAttrDictionary())
          if (auto resource =
                  dyn_cast<DenseResourceElementsAttr>(attr.getValue()))
            used.insert(resource.getRawHandle().getResource());
      });
  DialectResourceBlobManager &manager =
      DenseResourceElementsHandle::getManagerInterface(&context)
          .getBlobManager();
  SmallVector<StringRef> unused;
  manager.getBlobMap([&](const auto &entries) {
    for (const auto &entry : entries)
      if (!used.contains(&entry.getValue()))
        unused.push_back(entry.getKey());
  });
  for (StringRef name : unused)
    manager.update(name, {});
  // The heap would keep their pages, which a larger block cannot reuse.
  if (source.isLarge())
    malloc_trim(0);
}

void LargeTables::takeFrom(ModuleOp module) {
  SmallVector<LLVM::GlobalOp> globals;
  for (auto global : module.getOps<LLVM::GlobalOp>())
    if (auto value = dyn_cast_if_present<DenseResourceElementsAttr>(
            global.getValueOrNull())) {
      bytes += value.getData().size();
      tables[global.getSymName()] = value.getData();
      globals.push_back(global);
    }
  if (bytes <= largeBytes) {
    *this = {};
    return;
  }
  for (LLVM::GlobalOp global : globals) {
    global.setValueAttr(LLVM::ZeroAttr::get(module.getContext()));
    // It needs a symbol, and its zeros must not be folded.
    global.setLinkage(LLVM::Linkage::Internal);
    global.setExternallyInitialized(true);
  }
}

void LargeTables::writeInto(MutableArrayRef<char> object) const {
  if (tables.empty())
    return;
  auto file = cantFail(llvm::object::ObjectFile::createObjectFile(
      {StringRef(object.data(), object.size()), "model"}));
  for (const llvm::object::SymbolRef &symbol : file->symbols()) {
    ArrayRef<char> table = tables.lookup(cantFail(symbol.getName()));
    if (table.empty())
      continue;
    StringRef section = cantFail(cantFail(symbol.getSection())->getContents());
    llvm::copy(
        table,
        &object[section.data() - object.data() + cantFail(symbol.getValue())]);
  }
}
