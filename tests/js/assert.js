// Loaded before every script under tests/js. A script passes if it ends without an uncaught error or an unhandled
// rejection. It runs with each set of flags in SELF_CHECKING of tests/scripts.rs, unless one of its first five lines is
// "// flags: ...": then it runs once, with those. A script that uses assertOptimized or assertTier needs such a line.

class AssertionError extends Error {
  get name() {
    return "AssertionError";
  }
}

function fail(problem, message) {
  throw new AssertionError(message === undefined ? problem : `${message}: ${problem}`);
}

function showValue(value, depth = 0) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  if (depth > 3) return "...";
  if (Array.isArray(value)) return `[${value.map((item) => showValue(item, depth + 1)).join(", ")}]`;
  if (value instanceof Error || value instanceof RegExp || value instanceof Date) return String(value);
  return `{${Object.keys(value).map((key) => `${key}: ${showValue(value[key], depth + 1)}`).join(", ")}}`;
}

// Object.is, except that arrays, typed arrays and plain objects are compared by their contents.
function isDeepEqual(a, b) {
  if (Object.is(a, b)) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  const tag = Object.prototype.toString.call(a);
  if (tag !== Object.prototype.toString.call(b)) return false;
  if (Array.isArray(a) || ArrayBuffer.isView(a)) {
    if (a.length === undefined || a.length !== b.length) return false;
    for (let i = 0; i < a.length; i++) {
      if (i in a !== i in b || !isDeepEqual(a[i], b[i])) return false;
    }
    return true;
  }
  if (tag !== "[object Object]") return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => key in b && isDeepEqual(a[key], b[key]));
}

function assertEquals(expected, actual, message) {
  if (!isDeepEqual(expected, actual)) fail(`expected ${showValue(expected)}, got ${showValue(actual)}`, message);
}

function assertSame(expected, actual, message) {
  if (!Object.is(expected, actual)) fail(`expected the same as ${showValue(expected)}, got ${showValue(actual)}`, message);
}

function assertTrue(actual, message) {
  assertSame(true, actual, message);
}

function assertFalse(actual, message) {
  assertSame(false, actual, message);
}

function assertUnreachable(message) {
  fail("unreachable code ran", message);
}

// `text` is the error's whole message, or a RegExp that matches it.
function assertIsError(error, type, text) {
  if (type === undefined ? error instanceof AssertionError : !(error instanceof type)) {
    fail(`expected ${type === undefined ? "another error" : type.name}, got ${showValue(error)}`);
  }
  if (text instanceof RegExp) assertTrue(text.test(error.message), `${text} on ${showValue(error.message)}`);
  else if (text !== undefined) assertEquals(text, error.message);
  return error;
}

// `action` is a function, or source text for an indirect eval. Returns what was thrown.
function assertThrows(action, type, text) {
  const run = typeof action === "string" ? () => globalThis.eval(action) : action;
  assertEquals("function", typeof run);
  try {
    run();
  } catch (error) {
    return assertIsError(error, type, text);
  }
  fail(`nothing was thrown by ${action}`);
}

function assertRejects(promise, type, text) {
  return promise.then(() => fail("the promise was fulfilled"), (error) => assertIsError(error, type, text));
}

// Runs an async function, and fails if it has not finished by the time that the promise jobs run out.
function asyncTest(body) {
  let finished = false;
  body().finally(() => (finished = true));
  setTimeout(() => assertTrue(finished, "the async test finished"), 0);
}

const OptimizationStatus = {
  isFunction: 1 << 0,
  neverOptimize: 1 << 1,
  optimized: 1 << 3,
  maglevved: 1 << 4,
  turbofanned: 1 << 5,
  interpreted: 1 << 6,
  marked: 1 << 7,
  executing: 1 << 10,
  topmostFrameOptimized: 1 << 11,
  topmostFrameMaglevved: 1 << 18,
};

// In either native tier.
function isOptimized(f) {
  const status = %GetOptimizationStatus(f);
  assertTrue((status & OptimizationStatus.isFunction) !== 0, "the argument is a function");
  return (status & OptimizationStatus.optimized) !== 0;
}

function assertOptimized(f, message) {
  if (!isOptimized(f)) fail(`${f.name} is not optimized`, message);
}

function assertUnoptimized(f, message) {
  if (isOptimized(f)) fail(`${f.name} is optimized`, message);
}

// `tier` is that of a call from now on: "interpreter", "maglev" or "turbofan".
function assertTier(tier, f, message) {
  const status = %GetOptimizationStatus(f);
  const bits = { interpreter: "interpreted", maglev: "maglevved", turbofan: "turbofanned" };
  assertEquals([tier], Object.keys(bits).filter((name) => (status & OptimizationStatus[bits[name]]) !== 0), message);
}

// Calls `f` with each list of arguments in the interpreter, then in native code, and checks that the results agree.
// Those in `later` come only after it has been optimized, each time afresh, and are checked against a twin that is not.
function assertTiersAgree(f, warm, later = []) {
  const twin = globalThis.eval(`(${f})`);
  %NeverOptimizeFunction(twin);
  const outcome = (g, makeArguments) => {
    try {
      return [g(...makeArguments())];
    } catch (error) {
      return error.name;
    }
  };
  for (let i = 0; i < 10; i++) warm.forEach((input) => outcome(f, input));
  for (const input of [...warm, ...later, ...later]) {
    %OptimizeFunctionOnNextCall(f);
    assertEquals(outcome(twin, input), outcome(f, input), `${input}`);
  }
}

// Has `f` compiled with the feedback of `warm`, which calls it. Sampled caches need many rounds to fill.
function heat(f, warm, rounds = 60) {
  for (let i = 0; i < rounds; i++) warm(i);
  %OptimizeFunctionOnNextCall(f);
  for (let i = 0; i < rounds; i++) warm(i);
}
