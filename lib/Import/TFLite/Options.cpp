//===- Options.cpp - An operator's options, and which were read -----------===//

#include "Options.h"

#include "llvm/Support/FormatVariadic.h"

#include <flatbuffers/minireflect.h>

using namespace mlir::qgraph;
using namespace mlir::qgraph::tflite;

std::optional<size_t> tflite::findField(const void *table, size_t first) {
  using flatbuffers::voffset_t;
  const auto &fields = *static_cast<const flatbuffers::Table *>(table);
  // The list of fields opens with its own size and the table's.
  size_t entries = flatbuffers::ReadScalar<voffset_t>(fields.GetVTable()) /
                   sizeof(voffset_t);
  for (size_t field = first; field + 2 < entries; ++field)
    if (fields.CheckField(
            flatbuffers::FieldIndexToOffset(static_cast<voffset_t>(field))))
      return field;
  return std::nullopt;
}

OptionReader::OptionReader(const Operator &op) : op(op) {
  if (!op.options())
    return;
  for (OptionsUnion *copy : {&given, &unread}) {
    copy->type = op.options_type();
    copy->value = OptionsUnion::UnPack(op.options(), copy->type, nullptr);
  }
}

/// Null for a kind that our schema lacks.
static const flatbuffers::TypeTable *describe(Options kind) {
  const flatbuffers::TypeTable &kinds = *OptionsTypeTable();
  int64_t row = flatbuffers::LookupEnum(static_cast<int64_t>(kind),
                                        kinds.values, kinds.num_elems);
  return row <= 0 ? nullptr
                  : kinds.type_refs[kinds.type_codes[row].sequence_ref]();
}

std::string OptionReader::findUnread() const {
  if (!op.options() || op.options_type() == Options::NONE)
    return "";
  const flatbuffers::TypeTable *schema = describe(op.options_type());
  if (std::optional<size_t> field =
          findField(op.options(), schema ? schema->num_elems : 0))
    return llvm::formatv("number {0} in options of kind {1}", *field,
                         static_cast<int>(op.options_type()));
  if (!schema)
    return "";
  // Packing leaves out the fields that are at their default.
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(unread.Pack(builder));
  std::optional<size_t> field = findField(
      flatbuffers::GetRoot<flatbuffers::Table>(builder.GetBufferPointer()), 0);
  return field ? llvm::formatv("'{0}' of {1}", schema->names[*field],
                               EnumNameOptions(unread.type))
                     .str()
               : "";
}
