// Names. `lookup` asks the system, on the thread pool; the others speak DNS over sockets.
'use strict';

const { nextTick } = binding('loop');
const native = binding('net');
const { checkType, defineMissing } = require('internal/errors');

const QUERIES = ['resolve', 'reverse', ...['4', '6', 'Cname', 'Mx', 'Ns', 'Ptr', 'Soa', 'Srv', 'Txt'].map((type) => `resolve${type}`)];
const CODES = 'NODATA FORMERR SERVFAIL NOTFOUND NOTIMP REFUSED BADNAME BADRESP CONNREFUSED TIMEOUT CANCELLED'.split(' ');
let order = 'verbatim';

function lookup(hostname, options, callback) {
  if (typeof options === 'function') [options, callback] = [undefined, options];
  checkType(callback, 'callback', 'function');
  const wanted = Number(`${(typeof options === 'number' ? options : options?.family) ?? 0}`.replace('IPv', ''));
  const answer = (addresses) => {
    const all = addresses.map((address) => ({ address, family: native.family(address) }));
    const first = { ipv4first: 4, ipv6first: 6 }[options?.order ?? order];
    if (first) all.sort((a, b) => (b.family === first) - (a.family === first));
    return options?.all ? callback(null, all) : callback(null, all[0].address, all[0].family);
  };
  if (native.family(checkType(hostname, 'hostname', 'string'))) return nextTick(answer, [hostname]);
  return native.lookup((_, found = []) => {
    const addresses = [...new Set(found)].filter((address) => wanted === 0 || native.family(address) === wanted);
    if (addresses.length > 0) return answer(addresses);
    const details = { errno: -3008, code: 'ENOTFOUND', syscall: 'getaddrinfo', hostname };
    return callback(Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), details));
  }, hostname);
}

const promises = {
  lookup: (hostname, options) => new Promise((resolve, reject) => {
    lookup(hostname, options, (error, address, family) => (error ? reject(error) : resolve(options?.all ? address : { address, family })));
  }),
};
lookup[Symbol.for('nodejs.util.promisify.custom')] = promises.lookup;

const createClient = (options) => new (require('internal/dns-resolver'))(options);
let usual;

/** Gives `target` the methods of a resolver, each on the client that `clientOf(this)` gives. */
function defineQueries(target, clientOf, usesCallbacks) {
  for (const name of ['getServers', 'setServers', 'cancel', ...QUERIES]) {
    target[name] = function (...args) {
      if (!usesCallbacks || !QUERIES.includes(name)) return clientOf(this)[name](...args);
      const callback = checkType(args.pop(), 'callback', 'function');
      return void clientOf(this)[name](...args).then((result) => nextTick(callback, null, result), (error) => nextTick(callback, error));
    };
  }
}

for (const [target, usesCallbacks] of [[exports, true], [promises, false]]) {
  defineQueries(target, () => (usual ??= createClient()), usesCallbacks);
  target.Resolver = class Resolver {
    #client;

    constructor(options) {
      this.#client = createClient(options);
    }

    static {
      defineQueries(this.prototype, (resolver) => resolver.#client, usesCallbacks);
    }
  };
  Object.assign(target, { getDefaultResultOrder: () => order, setDefaultResultOrder: (given) => void (order = given) });
  for (const name of CODES) target[name] = `E${name}`;
  defineMissing(target, 'dns', 'lookupService resolveAny resolveCaa resolveNaptr resolveTlsa');
}

Object.assign(exports, { lookup, promises, ADDRCONFIG: 32, ALL: 16, V4MAPPED: 8 });
