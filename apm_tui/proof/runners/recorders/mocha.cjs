// The recorder for mocha. It listens to the runner, so the project's own reporter stays as it is.
"use strict";
const { CallLog, isRecording } = require("./call_log.cjs");

exports.MODULE = /[\\/]mocha[\\/]lib[\\/]mocha\.c?js$/;

exports.afterLoading = ({ exports: Mocha }) => {
  const { run, loadFilesAsync } = Mocha.prototype;

  // One file that can't be loaded stops them all.
  function recordLoadError(log, error) {
    log.notLoaded(process.cwd(), error);
    log.end();
    throw error;
  }

  if (loadFilesAsync) {
    Mocha.prototype.loadFilesAsync = function () {
      if (!isRecording()) return loadFilesAsync.apply(this, arguments);
      this.bail(false); // tests that never ran would look as if they were gone
      return loadFilesAsync.apply(this, arguments).catch((error) => recordLoadError(CallLog.begin("mocha"), error));
    };
  }

  Mocha.prototype.run = function () {
    if (!isRecording()) return run.apply(this, arguments);
    this.bail(false);
    const log = CallLog.begin("mocha");
    try {
      return listen(log, run.apply(this, arguments));
    } catch (error) {
      return recordLoadError(log, error);
    }
  };
};

function listen(log, runner) {
  const record = (outcome) => (test, error) => {
    log.test(test.file, test.titlePath ? test.titlePath() : [test.fullTitle()], outcome, error);
  };
  runner.on("pass", record("passed")).on("fail", record("failed")).on("pending", record("skipped"));
  return runner.prependOnceListener("end", () => log.end());
}
