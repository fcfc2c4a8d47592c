// Loaded before each file here. `tests/optimizer.rs` explains their comments.

/** A call that stays one, and may do anything. */
function sink() {}
%NeverOptimizeFunction(sink);

/**
 * Optimizes `f` for the `warm` inputs, and compares it with the interpreter on those and on the `later` ones. An input
 * is a list of arguments, or a function that makes one.
 */
function check(f, warm, later = []) {
  const makers = (inputs) => inputs.map((input) => (Array.isArray(input) ? () => input : input));
  assertTiersAgree(f, makers(warm), makers(later));
}
