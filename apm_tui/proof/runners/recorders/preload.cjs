// Node runs this at its start. It adds a recorder if the program is a test runner, or loads one.
"use strict";
const Module = require("module");
const path = require("path");
const { isRecording } = require("./call_log.cjs");

// npm starts through our shim, which then leaves PATH. Its scripts need the shim too, if they set NODE_OPTIONS.
function restoreShim() {
  const shim = path.join(__dirname, "..", "..", "shims", "node");
  const folders = (process.env.PATH || "").split(path.delimiter);
  if (process.env.PATH && !folders.includes(shim)) process.env.PATH = [shim, ...folders].join(path.delimiter);
}

// A recorder may have `atStart()`, and `afterLoading(module)` for a module whose path fits its `MODULE`.
function install(recorders) {
  for (const recorder of recorders) if (recorder.atStart) recorder.atStart();
  const load = Module.prototype.load;
  Module.prototype.load = function (filename) {
    const result = load.apply(this, arguments);
    for (const recorder of recorders) {
      if (recorder.MODULE && recorder.MODULE.test(filename)) recorder.afterLoading(this);
    }
    return result;
  };
}

if (isRecording() && require("worker_threads").isMainThread) {
  restoreShim();
  install([require("./jest.cjs"), require("./mocha.cjs"), require("./node_test.cjs"), require("./vitest.cjs")]);
}
