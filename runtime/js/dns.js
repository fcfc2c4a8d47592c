// Names. `lookup` and `lookupService` ask the system, on the thread pool; the others speak DNS over sockets.
'use strict';

const native = binding('dns');
const { nextTick } = binding('loop');
const { family: familyOf } = binding('net');
const { checkType, invalidType, invalidValue } = require('internal/errors');

const RECORDS = ['4', '6', 'Any', 'Caa', 'Cname', 'Mx', 'Naptr', 'Ns', 'Ptr', 'Soa', 'Srv', 'Tlsa', 'Txt'];
const QUERIES = ['resolve', 'reverse', ...RECORDS.map((type) => `resolve${type}`)];
const CODES = ('NODATA FORMERR SERVFAIL NOTFOUND NOTIMP REFUSED BADQUERY BADNAME BADFAMILY BADRESP CONNREFUSED TIMEOUT FILE NOMEM ' +
  'DESTRUCTION BADSTR BADFLAGS NONAME BADHINTS NOTINITIALIZED LOADIPHLPAPI ADDRGETNETWORKPARAMS CANCELLED').split(' ');
const HINTS = { ADDRCONFIG: 32, ALL: 16, V4MAPPED: 8 };
const ALL_HINTS = HINTS.ADDRCONFIG | HINTS.ALL | HINTS.V4MAPPED;
const FAMILIES = new Map([[0, 0], [4, 4], [6, 6], ['IPv4', 4], ['IPv6', 6]]);
/** The family that comes first in each order. */
const ORDERS = new Map([['verbatim', 0], ['ipv4first', 4], ['ipv6first', 6]]);
/** libuv's numbers. */
const ERRNOS = { EAI_AGAIN: -3001, EAI_BADFLAGS: -3002, EAI_FAIL: -3004, EAI_FAMILY: -3005, EAI_MEMORY: -3006, ENOTFOUND: -3008 };
let defaultOrder = binding('process').option('dns-result-order') ?? 'verbatim';

function checkOrder(order, name) {
  if (!ORDERS.has(order)) throw invalidValue(name, order, "must be one of: 'verbatim', 'ipv4first', 'ipv6first'");
  return order;
}

function readOptions(options) {
  if (options != null && !['number', 'object'].includes(typeof options)) throw invalidType('options', 'of type object or integer', options);
  const { family, hints, all, verbatim, order } = typeof options === 'number' ? { family: options } : (options ?? {});
  if (!FAMILIES.has(family ?? 0)) throw invalidValue('options.family', family, 'must be one of: 0, 4, 6');
  if (checkType(hints ?? 0, 'options.hints', 'number') & ~ALL_HINTS) throw invalidValue('hints', hints);
  let implied = defaultOrder;
  if (verbatim != null) implied = checkType(verbatim, 'options.verbatim', 'boolean') ? 'verbatim' : 'ipv4first';
  return {
    family: FAMILIES.get(family ?? 0),
    hints: hints ?? 0,
    all: checkType(all ?? false, 'options.all', 'boolean'),
    first: ORDERS.get(checkOrder(order ?? implied, 'options.order')),
  };
}

const failure = (syscall, code, hostname) => Object.assign(new Error(`${syscall} ${code} ${hostname}`), { errno: ERRNOS[code], code, syscall, hostname });

function lookup(hostname, options, callback) {
  if (typeof options === 'function') return lookup(hostname, undefined, options);
  if (!hostname) throw invalidValue('hostname', hostname, 'must be a non-empty string');
  if (checkType(hostname, 'hostname', 'string').includes('\0')) throw invalidValue('hostname', hostname, 'must be a string without null bytes');
  checkType(callback, 'callback', 'function');
  const { family, hints, all, first } = readOptions(options);
  const answer = (addresses) => {
    const entries = [...new Set(addresses)].map((address) => ({ address, family: familyOf(address) }));
    entries.sort((a, b) => (b.family === first) - (a.family === first));
    return all ? callback(null, entries) : callback(null, entries[0].address, entries[0].family);
  };
  const ownFamily = familyOf(hostname);
  if (ownFamily) return all ? nextTick(callback, null, [{ address: hostname, family: ownFamily }]) : nextTick(callback, null, hostname, ownFamily);
  const name = /[^ -~]/.test(hostname) ? binding('url').domainToAscii(hostname) : hostname;
  return native.lookup((_, found) => (Array.isArray(found) ? answer(found) : callback(failure('getaddrinfo', found, hostname))), name, family, hints);
}

function lookupService(address, port, callback) {
  if (!familyOf(address)) throw invalidValue('address', address);
  const number = require('internal/net/dial').checkPort(port);
  checkType(callback, 'callback', 'function');
  native.lookupService((_, found) => (Array.isArray(found) ? callback(null, ...found) : callback(failure('getnameinfo', found, address))), address, number);
}

const promises = {
  lookup: (hostname, options) => new Promise((resolve, reject) => {
    lookup(hostname, options, (error, address, family) => (error ? reject(error) : resolve(options?.all ? address : { address, family })));
  }),
  lookupService: (address, port) => new Promise((resolve, reject) => {
    lookupService(address, port, (error, hostname, service) => (error ? reject(error) : resolve({ hostname, service })));
  }),
};
lookup[Symbol.for('nodejs.util.promisify.custom')] = promises.lookup;
lookupService[Symbol.for('nodejs.util.promisify.custom')] = promises.lookupService;

const createClient = (options) => new (require('internal/dns-resolver'))(options);
let usual;

/** Gives `target` the methods of a resolver, each on the client that `clientOf(this)` gives. */
function defineMethods(target, names, clientOf, usesCallbacks) {
  for (const name of ['getServers', 'setServers', ...QUERIES, ...names]) {
    target[name] = function (...args) {
      if (!usesCallbacks || !QUERIES.includes(name)) return clientOf(this)[name](...args);
      const callback = checkType(args.pop(), 'callback', 'function');
      return void clientOf(this)[name](...args).then((result) => nextTick(callback, null, result), (error) => nextTick(callback, error));
    };
  }
}

for (const [target, usesCallbacks] of [[exports, true], [promises, false]]) {
  defineMethods(target, [], () => (usual ??= createClient()), usesCallbacks);
  target.Resolver = class Resolver {
    #client;

    constructor(options) {
      this.#client = createClient(options);
    }

    static {
      defineMethods(this.prototype, ['cancel', 'setLocalAddress'], (resolver) => resolver.#client, usesCallbacks);
    }
  };
  target.getDefaultResultOrder = () => defaultOrder;
  target.setDefaultResultOrder = (order) => void (defaultOrder = checkOrder(order, 'dnsOrder'));
  for (const name of CODES) target[name] = `E${name}`;
  target.EOF = 'EOF';
}

Object.assign(exports, { lookup, lookupService, promises, ...HINTS });
