// Classifies a digit in Node. A web page does the same, with fetch in place of the files.
//
//   quant-compile digits.tflite -o digits.wasm
//   node classify.mjs digits.wasm digit.npy

import fs from "node:fs";

const { instance } = await WebAssembly.instantiate(fs.readFileSync(process.argv[2]));
const { memory, digits_run, digits_workspace_size } = instance.exports;

const PAGE = 65536;
const allocate = (bytes) => memory.grow(Math.ceil(bytes / PAGE)) * PAGE;

// digits.h has these sizes, and digits_describe gives them as JSON.
const [PIXELS, CLASSES] = [64, 10];
const sizes = [4 * PIXELS, 4 * CLASSES, 8, digits_workspace_size()];
const [image, scores, pointers, workspace] = sizes.map(allocate);

// A .npy file ends with its elements.
new Uint8Array(memory.buffer).set(fs.readFileSync(process.argv[3]).subarray(-4 * PIXELS), image);
new Uint32Array(memory.buffer, pointers).set([image, scores]);
const status = digits_run(pointers, pointers + 4, workspace);
if (status !== 0) throw new Error(`digits_run gave ${status}`);

const result = new Float32Array(memory.buffer, scores, CLASSES);
console.log("prediction:", result.indexOf(Math.max(...result)));
