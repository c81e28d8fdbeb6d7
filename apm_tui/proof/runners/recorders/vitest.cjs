// The recorder for vitest: one more reporter on its command line.
"use strict";
const path = require("path");
const { CallLog, isRecording, wantedFiles } = require("./call_log.cjs");

const PROGRAM = /[\\/](?:\.bin[\\/]vitest|vitest[\\/]vitest\.mjs|vitest[\\/]dist[\\/]cli\.js)$/;
const OTHER_COMMANDS = ["bench", "init", "list"];

exports.atStart = () => {
  const { argv } = process;
  if (!PROGRAM.test(argv[1] || "") || OTHER_COMMANDS.includes(argv[2])) return;
  const added = [`--reporter=${path.join(__dirname, "vitest_reporter.mjs")}`];
  if (!argv.some((word) => /^--reporters?(?:=|$)/.test(word))) added.unshift("--reporter=default");
  // Before version 1, vitest goes on watching even with no terminal.
  if (!argv.includes("run") && !argv.includes("--run")) added.push("--run");
  if (wantedFiles().length && !argv.includes("--passWithNoTests")) {
    added.unshift("--passWithNoTests=true", ...wantedFiles().map((file) => path.relative(".", file)));
  }
  argv.splice(argv.includes("--") ? argv.indexOf("--") : argv.length, 0, ...added);
  globalThis[Symbol.for("apm-tui vitest reporter")] = Reporter;
};

class Reporter {
  onInit(vitest) {
    this.vitest = vitest;
    this.log = isRecording() ? CallLog.begin("vitest") : undefined;
    // Up to version 2, vitest exits without a word to its reporters if it finds no test file.
    process.once("exit", () => this.log && !vitest.state.getFiles().length && this.log.end());
  }

  // Up to version 3.
  onFinished() {
    const { log, vitest } = this;
    if (!log) return;
    this.log = undefined;
    for (const file of vitest.state.getFiles()) {
      if (!file.tasks.length && firstError(file)) log.notLoaded(file.filepath, firstError(file));
      else recordGroup(log, file.filepath, file.projectName ? [`[${file.projectName}]`] : [], file);
    }
    const [unhandled] = vitest.state.getUnhandledErrors();
    if (unhandled) log.test("", ["an error outside any test"], "failed", unhandled);
    log.end();
  }

  // From version 3.
  onTestRunEnd() {
    this.onFinished();
  }
}

function firstError({ result }) {
  return result && result.state === "fail" ? (result.errors || [result.error])[0] : undefined;
}

function recordGroup(log, file, titles, group) {
  if (firstError(group)) log.test(file, titles, "failed", firstError(group)); // a hook of the group failed
  for (const task of group.tasks) {
    const state = task.result && task.result.state;
    const outcome = { pass: "passed", fail: "failed" }[state] || "skipped";
    if (task.tasks) recordGroup(log, file, [...titles, task.name], task);
    else log.test(file, [...titles, task.name], outcome, firstError(task));
  }
}
