// Runs run-model.c as WebAssembly.

import fs from "node:fs";

const env = {
  leave: (status) => process.exit(status),
  move(isOutput, address, size) {
    const bytes = new Uint8Array(instance.exports.memory.buffer, address, size);
    return isOutput ? fs.writeSync(1, bytes) : fs.readSync(0, bytes);
  },
};
const { instance } = await WebAssembly.instantiate(fs.readFileSync(process.argv[2]), { env });
instance.exports.start();
