// Test runners map the stacks of code in a context with a hook that they set outside it.
const vm = require('vm');

const context = vm.createContext();
const stack = () => vm.runInContext('new Error("inner").stack', context, 'inner.js');
Error.prepareStackTrace = function (error, sites) {
  return `main hook: ${this === Error}, ${error.message}, ${sites[0].getFileName()}`;
};
console.log(stack());
vm.runInContext('Error.prepareStackTrace = () => "own hook"', context);
console.log(stack());
