// The file of one call of a runner. call_log.py writes the same form.
"use strict";
const { existsSync, openSync, readFileSync, writeSync } = require("fs");
const { join } = require("path");

const CALLS_VARIABLE = "APM_TUI_TEST_CALLS";
const ADDED_OPTIONS = "APM_TUI_PYTEST_OPTIONS";
const WHY_CHARACTERS = 2000;
const { stringify } = JSON; // tests may replace it

// False inside a recorded call: a runner that a test starts is that test's own business.
function isRecording() {
  return Boolean(process.env[CALLS_VARIABLE]);
}

// The files of the tests that matter in this run. If there are none, all do.
function wantedFiles() {
  const { folder, names } = JSON.parse(readFileSync(join(process.env[CALLS_VARIABLE], "..", "wanted.json"), "utf8"));
  return [...new Set(names.map((name) => join(folder, name.split(" > ")[0])))].filter(existsSync);
}

// Begins a call, and returns the path of its file. What this process starts from now on is not recorded.
function beginCall(runner) {
  const path = join(process.env[CALLS_VARIABLE], `${Date.now()}000000-${process.pid}-${runner}.jsonl`);
  const pytestOptions = (process.env.PYTEST_ADDOPTS || "").replace(process.env[ADDED_OPTIONS] || "", "");
  for (const name of [CALLS_VARIABLE, ADDED_OPTIONS, "PYTEST_ADDOPTS"]) delete process.env[name];
  if (pytestOptions) process.env.PYTEST_ADDOPTS = pytestOptions;
  return path;
}

// The lines of a message that say what went wrong, without its stack or the code that it quotes.
function reason(error) {
  const text = String((error && error.message) || error || "").replace(/\u001b\[[\d;]*m/g, "");
  const lines = text.slice(0, WHY_CHARACTERS).split(/\n\s*(?:at |>? *\d+ \|)/)[0].split("\n");
  return lines.filter((line) => line.trim()).slice(0, 4).join(" ");
}

class CallLog {
  constructor(write) {
    this.add = (event) => write(stringify(event) + "\n");
    this.timesSeen = new Map();
  }

  static begin(runner) {
    const folder = process.env[CALLS_VARIABLE];
    const file = openSync(beginCall(runner), "a", 0o600);
    const log = new CallLog((line) => writeSync(file, line));
    log.onEnd = () => {
      process.env[CALLS_VARIABLE] = folder;
      // Other reporters may write their files after us, and those belong to this call.
      process.once("exit", () => log.add({ ended: true }));
    };
    return log;
  }

  // `titles` are those of the groups and of the test. Tests may share them, so repeats are numbered.
  test(file, titles, outcome, error) {
    const name = [file, ...titles].filter(Boolean).join(" > ");
    const times = (this.timesSeen.get(name) || 0) + 1;
    this.timesSeen.set(name, times);
    this.add({ test: times > 1 ? `${name} #${times}` : name, outcome, file: file || "", why: reason(error) });
  }

  notLoaded(path, error) {
    this.add({ not_loaded: path, why: reason(error) });
  }

  end() {
    this.add({ ended: true });
    if (this.onEnd) this.onEnd();
  }
}

module.exports = { CallLog, beginCall, isRecording, wantedFiles };
