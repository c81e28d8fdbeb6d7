// The recorder for `node --test`: a reporter. Node has read its options by now, so it is started again with ours.
"use strict";
const { fileURLToPath, pathToFileURL } = require("url");
const { resolve } = require("path");
const { CallLog, beginCall } = require("./call_log.cjs");

const FIRST_VERSION_WITH_SPEC_BY_DEFAULT = 23;

module.exports = async function* report(events) {
  const lines = [];
  const log = new CallLog((line) => lines.push(line));
  const titles = [];
  const errorLines = new Map(); // by file, the first error that it printed
  const filesWithTests = new Set();
  for await (const { type, data } of events) {
    const file = pathOf((data && data.file) || "");
    if (type === "test:stderr") {
      const printed = /^\w*Error\b.*/m.exec(data.message);
      if (printed && !errorLines.has(file)) errorLines.set(file, printed[0]);
    } else if (type === "test:start") {
      titles.splice(data.nesting, Infinity, data.name);
    } else if (type === "test:pass" || type === "test:fail") {
      const { error, type: kind } = data.details;
      const outcome = data.skip || data.todo ? "skipped" : error ? "failed" : "passed";
      if (data.nesting === 0 && resolve(data.name) === file) {
        // The file itself: it is a plain script, or it crashed.
        const why = errorLines.get(file) || error;
        const hasRun = !error || filesWithTests.has(file) || /^AssertionError/.test(why);
        if (hasRun) log.test(file, [], outcome, why);
        else log.notLoaded(file, why);
      } else if (kind !== "suite" || (error && error.failureType !== "subtestsFailed")) {
        filesWithTests.add(file);
        log.test(file, [...titles.slice(0, data.nesting), data.name], outcome, error && (error.cause || error));
      }
    }
    yield* lines.splice(0);
  }
  log.end();
  yield* lines;
};

function pathOf(file) {
  return file.startsWith("file:") ? fileURLToPath(file) : file && resolve(file);
}

module.exports.atStart = () => {
  if (!process.execArgv.includes("--test") || !process.allowedNodeEnvironmentFlags.has("--test-reporter")) return;
  const path = beginCall("node_--test");
  const options = [...process.execArgv, ...ownReporterOptions()];
  options.push(`--test-reporter=${pathToFileURL(__filename)}`, `--test-reporter-destination=${path}`);
  const { spawnSync } = require("child_process");
  const run = spawnSync(process.execPath, [...options, ...process.argv.slice(1)], { stdio: "inherit" });
  process.exit(run.status === null ? 1 : run.status);
};

// With several reporters, Node demands that each is named and has a destination.
function ownReporterOptions() {
  const words = [...(process.env.NODE_OPTIONS || "").split(/\s+/), ...process.execArgv];
  const has = (option) => words.some((word) => word.split("=")[0] === option);
  const usual = parseInt(process.versions.node, 10) >= FIRST_VERSION_WITH_SPEC_BY_DEFAULT ? "spec" : "tap";
  return [
    ...(has("--test-reporter") ? [] : [`--test-reporter=${usual}`]),
    ...(has("--test-reporter-destination") ? [] : ["--test-reporter-destination=stdout"]),
  ];
}
