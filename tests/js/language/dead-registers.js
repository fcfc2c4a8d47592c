// flags: --jitless --expose-gc
// An interpreted frame keeps nothing that its bytecode will not read, and all that it will.
let ref;
function watched() {
  const object = {};
  ref = new WeakRef(object);
  return object;
}
function isAlive() {
  gc();
  return ref.deref() !== undefined;
}
function ignore(argument) {
  assertFalse(isAlive());
}
function readInHandler(argument) {
  try {
    throw isAlive();
  } catch (wasAlive) {
    assertTrue(wasAlive && argument === ref.deref());
  }
}

// A WeakRef keeps its target until its task ends, so each object is made in one task and passed in the next.
function pass(callee, then) {
  const box = [watched()];
  setTimeout(() => {
    const variable = box.pop();
    callee(variable);
    then?.();
  });
}
pass(ignore, () => pass(readInHandler));
