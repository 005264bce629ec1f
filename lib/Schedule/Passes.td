//===- Passes.td - One pass for each decision --------------*- tablegen -*-===//

#ifndef QUANT_OPT_LIB_SCHEDULE_PASSES_TD
#define QUANT_OPT_LIB_SCHEDULE_PASSES_TD

include "mlir/Pass/PassBase.td"

class SchedulePass<string name> : Pass<name, "::mlir::qexec::ProgramOp">;

def FormDispatchesPass : Pass<"form-dispatches", "::mlir::ModuleOp"> {
  let summary = "Turn each graph into a program of dispatches and buffers";
  let description = [{
    Each op that computes something becomes a dispatch, in the graph's order, with
    a buffer for its result. A view shares its operand's buffer, and a result that
    is an output is written in the caller's. An output that is an input, a constant
    or another output takes a copy. A join of more than 64 tensors is done in
    groups, as a kernel's compile time grows faster than its operands.

    Branches and loops keep their form. Each value that they hand on is copied, as
    is each that is read from a variable, assigned to one, or changed by a
    `qgraph.put`.

    Shapes must be static or bounded, and the operands that decide them constant. An
    op on a bounded batch of images, and any whose kernels take only fixed shapes,
    becomes one on a single item that its dispatch `repeats`.
  }];
  let dependentDialects = ["::mlir::qexec::QExecDialect"];
}

def RemoveCopiesPass : SchedulePass<"remove-copies"> {
  let summary = "Make one buffer of a copy's two, where no value is lost";
  let description = [{
    That is so if neither is written while the other's value is still needed.
    Dispatches then read and write a variable where it lies in the state, and a
    loop updates its values in place. Copies in inner loops go first, and of those
    the largest. A buffer that has an offset is left alone.
  }];
}

def HoldEdgesPass : SchedulePass<"hold-edges"> {
  let summary = "Give each input and output a place in the workspace";
  let description = [{
    The run starts by copying the inputs there, and ends by copying the outputs
    from there. In between, their places are reused as any others are. A program
    whose tensors are placed stays as it is.
  }];
}

def SelectTargetPass : SchedulePass<"select-target"> {
  let summary = "Give the program a CPU, and the best instruction set for it";
  let description = [{
    A program that has a target keeps it. The later passes take one that has none
    to be portable.
  }];
  let options = [
    Option<"triple", "triple", "std::string", [{"x86_64-unknown-linux-gnu"}],
           "The target triple">,
    Option<"cpu", "cpu", "std::string", [{"x86-64"}],
           "The CPU, as LLVM names it">,
    Option<"features", "features", "std::string", [{""}],
           "Features to add or remove, such as +avxvnni">,
    Option<"usesLoops", "loops", "bool", "false",
           "Run every dispatch as plain loops, even one that has another plan">
  ];
}

def FuseRowsPass : SchedulePass<"fuse-rows"> {
  let summary = "Join the dispatches that work on the same rows of floats";
  let description = [{
    A `block_matmul` takes in the pointwise op that follows it. Pointwise ops and
    reductions along the last axis that follow each other, as in a norm, become one
    dispatch if only the last result is read elsewhere.
  }];
}

def FuseDispatchesPass : SchedulePass<"fuse-dispatches"> {
  let summary = "Join dispatches into chains, for speed or to fit a limit";
  let description = [{
    Dispatches that follow each other, work row by row and have no plan may become
    one, if only the last result is read elsewhere. The cost model picks the fastest
    such grouping, and each chain gets scratch, still unplaced, as room for its
    rings. Without a limit, the workspace is not let grow for them.

    With a limit, a chain may also overwrite its input, room is kept for the scratch
    of every dispatch, and the limit becomes the program's `budget`. It is an error
    if no grouping fits.

    A microcontroller always has a limit. Unless one is given, the workspace and
    the edges together get the peak of live tensors and a quarter of the spare
    bytes, or else the least that they can do with.
  }];
  let options = [
    Option<"maxWorkspace", "max-workspace", "int64_t", "-1",
           "The limit in bytes; negative for none">,
    Option<"leastWorkspace", "least-workspace", "bool", "false",
           "Take the smallest limit that can be met">,
    Option<"spareWorkspace", "spare-workspace", "int64_t", "4096",
           "As for --place-tensors">
  ];
}

def FormViewsPass : SchedulePass<"form-views"> {
  let summary = "Join and split tensors by where they lie, with no copy";
  let description = [{
    If each input of a concat or a pack is one run of bytes in the result, the
    dispatches that compute them write to those slices. The readers of a slice
    that is one run of its input read it there. Neither happens if it would raise
    the peak of live bytes, or in a program that has a budget or is placed.
  }];
}

def PlaceTensorsPass : SchedulePass<"place-tensors"> {
  let summary = "Give each tensor in the workspace an offset";
  let description = [{
    A pointwise dispatch overwrites an input that dies there. The buffers then go,
    largest first, to the lowest offset that is free while they are live. While that
    leaves holes, other orders are tried. Scratch that is not placed yet has room
    left for it. The program's `budget` becomes 5/4 of the peak of live tensors,
    plus the spare bytes.
  }];
  let options = [
    Option<"spareWorkspace", "spare-workspace", "int64_t", "4096",
           "Bytes for scratch beyond 5/4 of the peak of live tensors">
  ];
}

def SelectKernelsPass : SchedulePass<"select-kernels"> {
  let summary = "Give each dispatch a plan";
  let description = [{
    Picks the fastest plan whose scratch fits the largest gap that the tensors
    leave within the budget, and the number of parts that the work is worth. A
    dispatch that is worth dividing is planned for half of the gap, or for the room
    that was kept for it if that is more.
  }];
  let options = [
    Option<"cyclesPerPart", "cycles-per-part", "int64_t", "8000",
           "The least work that a dispatch hands to one thread">
  ];
}

def PlaceScratchPass : SchedulePass<"place-scratch"> {
  let summary = "Give each kernel the scratch and the status that it needs";
  let description = [{
    Scratch takes the lowest gap between the live tensors that holds it, or else
    goes above them. The workspace has one size for any number of threads, so a
    dispatch keeps only as many parts as fit the budget.
  }];
}

def PackWeightsPass : SchedulePass<"pack-weights"> {
  let summary = "Lay out each kernel's constants as it reads them";
  let description = [{
    Tables follow from a dispatch's region and its plan, so any that are there are
    replaced. Equal tables are stored once. This is where a plan is checked against
    the values of the weights.
  }];
}

#endif // QUANT_OPT_LIB_SCHEDULE_PASSES_TD
