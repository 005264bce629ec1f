"""The real runtimes. Each function imports its own, as they cannot share an environment."""

import multiprocessing
import os
import re


def run_apart(function, *arguments):
    """None if the runtime refuses the model, which it may do by aborting."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    if (child := os.fork()) == 0:
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            sender.send(function(*arguments))
        finally:
            os._exit(0)
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        return None
    finally:
        os.waitpid(child, 0)


def load_tflite(match):
    """A function from a model, each run's inputs and the number of outputs to the last outputs."""
    if match == "micro":
        from tflite_micro.python.tflite_micro import runtime

        def run_micro(model, frames, count):
            interpreter = runtime.Interpreter.from_file(str(model), arena_size=1 << 26)
            for inputs in frames:
                for index, value in enumerate(inputs):
                    interpreter.set_input(value, index)
                interpreter.invoke()
            return [interpreter.get_output(index) for index in range(count)]

        return run_micro

    if match == "litert":
        from ai_edge_litert.interpreter import Interpreter, OpResolverType
    else:
        from tensorflow.lite.python.interpreter import Interpreter, OpResolverType

    def run(model, frames, _):
        try:
            kernels = OpResolverType.BUILTIN_REF
            interpreter = Interpreter(str(model), experimental_op_resolver_type=kernels)
        except ValueError as error:
            # A few operators have one kernel, which only the other list has.
            if not re.search("builtin opcode '(CEIL|CUMSUM|ELU|ROUND)'", str(error)):
                raise
            kernels = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
            interpreter = Interpreter(str(model), experimental_op_resolver_type=kernels)
        details = interpreter.get_input_details()
        for detail, value in zip(details, frames[0], strict=True):
            if tuple(detail["shape"]) != value.shape:
                interpreter.resize_tensor_input(detail["index"], value.shape)
        interpreter.allocate_tensors()
        for inputs in frames:
            for detail, value in zip(details, inputs, strict=True):
                interpreter.set_tensor(detail["index"], value)
            interpreter.invoke()
        return [interpreter.get_tensor(each["index"]) for each in interpreter.get_output_details()]

    return run


def run_onnx(model, inputs):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(model, options)
    names = [each.name for each in session.get_inputs()]
    return session.run(None, dict(zip(names, inputs, strict=True)))


def add_type_attributes(nodes, arguments=()):
    """Gives each node the attributes that follow from its inputs, as TensorFlow would."""
    from tensorflow.python.framework import op_def_registry

    types = {(each.name, "0"): each.type for each in arguments}

    def get_type(tensor):
        name, *rest = tensor.split(":")
        return types.get((name, rest[-1] if rest else "0"))

    # In a loop some nodes come before their inputs, and so wait for another turn.
    waiting = list(nodes)
    for node in waiting:
        definition = op_def_registry.get(node.op)
        given = [get_type(name) for name in node.input if name[0] != "^"]
        if None in (given[:1] if node.op == "Merge" else given):
            waiting.append(node)
            continue
        lists = [each for each in definition.input_arg if each.number_attr]
        length = (len(given) - len(definition.input_arg)) // max(len(lists), 1) + 1
        for operand in definition.input_arg:
            if operand.type_list_attr:
                node.attr[operand.type_list_attr].list.type[:] = given
            if operand.type_attr:
                node.attr[operand.type_attr].type = given[0]
            if operand.number_attr:
                node.attr[operand.number_attr].i = length
            given = given[length if operand.number_attr else 1 :]
        defaults = {each.name: each.default_value for each in definition.attr}
        attributes = defaults | dict(node.attr)
        results = []
        for result in definition.output_arg:
            one = attributes[result.type_attr].type if result.type_attr else result.type
            count = attributes[result.number_attr].i if result.number_attr else 1
            results += (
                attributes[name].list.type if (name := result.type_list_attr) else [one] * count
            )
        types |= {(node.name, str(index)): type for index, type in enumerate(results)}


def run_graphdef(model, inputs, outputs):
    import tensorflow.compat.v1 as tf
    from google.protobuf import text_format

    graph = text_format.Parse(model.read_text(), tf.GraphDef())
    add_type_attributes(graph.node)
    for function in graph.library.function:
        add_type_attributes(function.node_def, function.signature.input_arg)
    names = [node.name + ":0" for node in graph.node if node.op == "Placeholder"]
    config = tf.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default() as imported:
        tf.import_graph_def(graph, name="")
    with tf.Session(graph=imported, config=config) as session:
        results = session.run(outputs, dict(zip(names, inputs, strict=True)))
    # A quantized type is a record of one integer.
    return [each.view(each.dtype[0]) if each.dtype.names else each for each in results]
