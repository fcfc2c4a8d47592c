// Runs a program's body again and again. An iteration ends when its work does: when no job, timer or request is left.
/* global upshiftLab */
(() => {
  const { process, setImmediate, setTimeout, clearTimeout } = globalThis;

  /** Each host's way to run `work`, and to call `done` once all that it began has ended. */
  function withEventLoop() {
    return (work, done) => {
      const whenDry = () => {
        // The program's own listeners are called now, and may find more to do.
        if (process.listenerCount("beforeExit") === 0) return done();
        process.removeAllListeners("beforeExit");
        setImmediate(() => process.prependOnceListener("beforeExit", whenDry));
      };
      setImmediate(() => {
        process.prependOnceListener("beforeExit", whenDry);
        work();
      });
    };
  }

  // A shell has only timers, and runs all jobs between two of them. So a second timer for the same time sees the end of the first.
  function withTimers() {
    const watchers = new Map();
    let whenDry;
    globalThis.setTimeout = (callback, delay, ...rest) => {
      // In jsc, a timer has no handle.
      const timer = setTimeout(callback, delay, ...rest) ?? {};
      const watch = () => {
        watchers.delete(timer);
        if (watchers.size === 0) whenDry();
      };
      watchers.set(timer, setTimeout(watch, delay));
      return timer;
    };
    if (clearTimeout) {
      globalThis.clearTimeout = (timer) => {
        clearTimeout(timer);
        clearTimeout(watchers.get(timer));
        watchers.delete(timer);
      };
    }
    return (work, done) => {
      whenDry = done;
      globalThis.setTimeout(work, 0);
    };
  }

  // Without timers, only the body's own promise tells.
  const withPromises = () => (work, done) => Promise.resolve().then(work).then(done);

  /** A promise from `body` must settle within its iteration. */
  upshiftLab.repeat = (body) => {
    const runToEnd = (setImmediate ? withEventLoop : setTimeout ? withTimers : withPromises)();
    let left = upshiftLab.iterations;
    let start;
    let isPending;
    // A shell may say nothing of a rejection, so there it is thrown anew.
    const errors = [];
    const onRejection = process ? undefined : (error) => errors.push(error);
    const work = () => {
      start = upshiftLab.now();
      const result = body();
      isPending = result instanceof Promise;
      return isPending ? result.then(() => (isPending = false), onRejection) : undefined;
    };
    const done = () => {
      upshiftLab.lap(start);
      if (errors.length > 0) throw errors[0];
      if (isPending) throw new Error("a top-level await never settled");
      if (--left > 0) runToEnd(work, done);
      else upshiftLab.report();
    };
    runToEnd(work, done);
  };

  /** For a copy of the module `file`, which must see itself as the original. */
  upshiftLab.repeatModule = async (body, meta, file) => {
    if (process) {
      const { pathToFileURL } = await import("node:url");
      const { dirname } = await import("node:path");
      Object.assign(meta, { url: pathToFileURL(file).href, filename: file, dirname: dirname(file) });
      process.argv[1] = file;
    }
    upshiftLab.repeat(body);
  };
})();
