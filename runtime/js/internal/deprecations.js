// The warnings of deprecated functions that Node keeps quiet about in packages, or altogether, unless `--pending-deprecation`
// is given. Each is emitted once.
'use strict';

const isPending = binding('process').option('pending-deprecation');

const MESSAGES = {
  DEP0005: 'Buffer() is deprecated due to security and usability issues. Please use the Buffer.alloc(), Buffer.allocUnsafe(), or Buffer.from() methods instead.',
  DEP0111: 'process.binding() is deprecated. Please use public APIs instead.',
  DEP0144: 'module.parent is deprecated due to accuracy issues. Please use require.main to find program entry point instead.',
};
/** Taking a stack is slow, so after this many calls from packages none is looked at. */
const MOST_LOOKS = 100;

const emitted = new Set();
let looks = 0;

function emit(code) {
  emitted.add(code);
  require('process').emitWarning(MESSAGES[code], 'DeprecationWarning', code);
}

exports.warnIfPending = (code) => {
  if (isPending && !emitted.has(code)) emit(code);
};

exports.warnOutsidePackages = (code) => {
  if (emitted.has(code) || ++looks > MOST_LOOKS) return;
  const caller = () => require('util').getCallSites().find((site) => site.scriptName)?.scriptName;
  if (isPending || !/[/\\]node_modules[/\\]/.test(caller())) emit(code);
};
