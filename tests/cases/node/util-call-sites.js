// getCallSites names its callers, and leaves Error as it was.
const { getCallSites } = require('node:util');

const inner = () => getCallSites(2);
function outer() {
  return inner();
}
console.log(outer().map((site) => [site.functionName, site.scriptName === __filename, site.lineNumber]));
console.log(typeof new Error().stack, Error.stackTraceLimit, {} instanceof ReadableStream);
