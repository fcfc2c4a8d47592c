// Runs each of `batch` in a fresh realm, once the jobs of the one before have run. A form feed ends each one's output.
const batch = [];
const host = { arguments: globalThis.arguments, print, setTimeout: (report) => reports.push(report) };
const reports = [];

function runNext() {
  // Set first, so that its millisecond passes while the program runs.
  setTimeout(finish, 0);
  Object.assign(runString(""), host).loadString(batch.shift());
}

function finish() {
  reports.pop()?.();
  print("\f");
  if (batch.length > 0) runNext();
}

setTimeout(() => batch.length > 0 && runNext(), 0);
