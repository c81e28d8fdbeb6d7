// The recorder for jest. It reads what `runCLI` returns, so the project's own reporters stay as they are.
"use strict";
const { CallLog, isRecording, wantedFiles } = require("./call_log.cjs");

exports.MODULE = /[\\/]@jest[\\/]core[\\/]build[\\/](?:index|jest)\.js$/;

exports.afterLoading = (core) => {
  const { runCLI } = core.exports;
  async function runAndRecord(options, ...rest) {
    if (!isRecording() || options.listTests || options.showConfig || options.clearCache) return runCLI(options, ...rest);
    const patterns = wantedFiles().map((file) => file.replace(/[^\w/]/g, "."));
    const narrowing = patterns.length && !(options._ || []).length ? { _: patterns, passWithNoTests: true } : {};
    const log = CallLog.begin("jest");
    // With no test to run, or a bad configuration, jest exits from inside and there is nothing to report.
    const endOnFailure = (status) => status && log.end();
    process.once("exit", endOnFailure);
    // Tests that never ran would look as if they were gone.
    const run = await runCLI({ ...options, ...narrowing, bail: 0 }, ...rest);
    process.removeListener("exit", endOnFailure);
    for (const file of run.results.testResults) recordFile(log, file);
    log.end();
    return run;
  }
  // Its exports can't be assigned to.
  core.exports = Object.defineProperties({}, {
    ...Object.getOwnPropertyDescriptors(core.exports),
    runCLI: { enumerable: true, value: runAndRecord },
  });
};

function recordFile(log, { testFilePath, testResults, testExecError, failureMessage }) {
  for (const test of testResults) {
    const outcome = ["passed", "failed"].includes(test.status) ? test.status : "skipped";
    log.test(testFilePath, [...test.ancestorTitles, test.title], outcome, (test.failureMessages || [])[0]);
  }
  if (!testExecError) return;
  const error = testExecError.message || failureMessage;
  if (testResults.length) log.test(testFilePath, [], "failed", error);
  else log.notLoaded(testFilePath, error);
}
