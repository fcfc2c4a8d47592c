// Test runners extend `Console`, and call its methods through `super`.
const { Console } = require('node:console');

class Prefixed extends Console {
  log(...values) {
    super.log('>', ...values);
  }
}
const { log, info, group } = new Prefixed(process.stdout);
log('one');
group();
info('two');
log('three');
