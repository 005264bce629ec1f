//===- Options.h - An operator's options, and which were read ---*- C++ -*-===//

#ifndef QUANT_OPT_LIB_IMPORT_TFLITE_OPTIONS_H
#define QUANT_OPT_LIB_IMPORT_TFLITE_OPTIONS_H

#include "Schema_generated.h"

#include <optional>
#include <string>

namespace mlir::qgraph::tflite {

/// The position of the first field from `first` on that `table` has, if any.
std::optional<size_t> findField(const void *table, size_t first);

/// Whether a verified `table` has a field that our schema lacks.
template <typename TableT>
bool hasUnknownField(const TableT *table) {
  return table && findField(table, TableT::MiniReflectTypeTable()->num_elems);
}

/// An option that a translation never asks for may change the operator's
/// meaning, so it must be at its default.
class OptionReader {
public:
  explicit OptionReader(const Operator &op);

  template <typename OptionsT>
  bool has() const {
    return given.type == OptionsUnionTraits<OptionsT>::enum_value &&
           given.value;
  }

  /// As in the reference, zero if the file has no options of that kind.
  template <typename OptionsT, typename T>
  T get(T OptionsT::*field) {
    if (!has<OptionsT>())
      return T{};
    static_cast<OptionsT *>(unread.value)->*field = OptionsT().*field;
    return static_cast<const OptionsT *>(given.value)->*field;
  }

  /// Names an option that is set and was not read; empty if there is none.
  std::string findUnread() const;

private:
  const Operator &op;
  /// `unread` has the default in place of each option that was read.
  OptionsUnion given, unread;
};

} // namespace mlir::qgraph::tflite

#endif // QUANT_OPT_LIB_IMPORT_TFLITE_OPTIONS_H
