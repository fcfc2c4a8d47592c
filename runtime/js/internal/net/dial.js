// From the options of `connect` to a connected descriptor: the look-up, the block list, and an attempt at each address.
'use strict';

const descriptors = binding('descriptors');
const { nextTick } = binding('loop');
const native = binding('net');
const { option } = binding('process');
const { checkInteger, checkType, coded, invalidType } = require('internal/errors');
const { errno, systemError } = require('internal/system-errors');

const SHORTEST_ATTEMPT = 10;

function checkPort(port, name = 'Port', least = 0) {
  const isNumeral = typeof port === 'number' || (typeof port === 'string' && port.trim() !== '');
  if (isNumeral && Number.isInteger(+port) && port >= least && port <= 65535) return +port;
  throw coded(RangeError, 'ERR_SOCKET_BAD_PORT', `${name} should be ${least ? '>' : '>='} 0 and < 65536. Received ${port}.`);
}

const invalidAddress = (address) => coded(TypeError, 'ERR_INVALID_IP_ADDRESS', `Invalid IP address: ${address}`);
const checkAttemptTimeout = (value, name) => Math.max(SHORTEST_ATTEMPT, checkInteger(value, name, 1, 2 ** 31 - 1));
const defaults = {
  autoSelectFamily: option('network-family-autoselection'),
  attemptTimeout: checkAttemptTimeout(Number(option('network-family-autoselection-attempt-timeout') ?? 500), '--network-family-autoselection-attempt-timeout'),
};

function checkBlockList(list, name) {
  if (list && !require('internal/net/addresses').BlockList.isBlockList(list)) throw invalidType(name, 'an instance of net.BlockList', list);
  return list;
}

/** Under a list, what is no address counts as blocked. */
function isBlocked(list, address) {
  if (!list) return false;
  const family = native.family(address);
  return family === 0 || list.check(address, `ipv${family}`);
}

const blockedError = (address) => coded(Error, 'ERR_IP_BLOCKED', `IP(${address}) is blocked by net.BlockList`);

/** The options of `connect`, checked and with their defaults. */
function readPlan(options) {
  const { path, localAddress, localPort, lookup, family, autoSelectFamilyAttemptTimeout: attemptTimeout } = options;
  if (path) return { path: checkType(path, 'options.path', 'string') };
  if (options.port === undefined) throw coded(TypeError, 'ERR_MISSING_ARGS', 'The "options" or "port" or "path" argument must be specified');
  if (!['number', 'string'].includes(typeof options.port)) throw invalidType('options.port', 'one of type number or string', options.port);
  if (localAddress && !native.family(localAddress)) throw invalidAddress(localAddress);
  const isFamilyFixed = [4, 6, 'IPv4', 'IPv6'].includes(family);
  const triesAll = checkType(options.autoSelectFamily ?? defaults.autoSelectFamily, 'options.autoSelectFamily', 'boolean');
  return {
    host: checkType(options.host || 'localhost', 'options.host', 'string'),
    port: checkPort(options.port),
    localAddress,
    localPort: localPort && checkPort(checkType(localPort, 'options.localPort', 'number')),
    lookup: lookup == null ? undefined : checkType(lookup, 'options.lookup', 'function'),
    family,
    hints: options.hints || undefined,
    isFamilyFixed,
    triesAll: triesAll && !isFamilyFixed && !localAddress,
    attemptTimeout: checkAttemptTimeout(attemptTimeout ?? defaults.attemptTimeout, 'options.autoSelectFamilyAttemptTimeout'),
  };
}

/** The two families take turns, starting with that of the first address. */
function alternate(addresses) {
  const leading = addresses.filter((address) => native.family(address) === native.family(addresses[0]));
  const others = addresses.filter((address) => !leading.includes(address));
  return addresses.flatMap((_, index) => [leading[index], others[index]]).filter(Boolean);
}

/** One call of `connect`. It is over as soon as it is no longer its socket's `_dialing`. */
class Dialing {
  #socket;
  #plan;
  #attach;
  #onConnected;
  #addresses;
  #errors = [];
  #timer;

  /** `attach(fd)` gives the socket a `_handle`. */
  constructor(socket, options, attach, onConnected) {
    this.#socket = socket;
    this.#plan = readPlan(options);
    this.#attach = attach;
    this.#onConnected = onConnected;
  }

  get #isOver() {
    return this.#socket._dialing !== this;
  }

  start() {
    const { path, host, lookup, family, hints, isFamilyFixed, triesAll } = this.#plan;
    if (path || native.family(host)) {
      this.#addresses = [path ?? host];
      return nextTick(() => this.#attempt());
    }
    const dns = require('dns');
    const wishes = { family, hints: hints ?? (isFamilyFixed ? 0 : dns.ADDRCONFIG) };
    if (triesAll) wishes.all = true;
    this.#socket._host = host;
    return (lookup ?? dns.lookup)(host, wishes, (...answer) => nextTick(() => this.#onFound(...answer)));
  }

  stop() {
    this.#timer?.close();
  }

  #onFound(error, found, family) {
    const socket = this.#socket;
    const { host, port, triesAll } = this.#plan;
    const entries = Array.isArray(found) && !error ? found.slice(0, triesAll ? undefined : 1) : [{ address: found, family }];
    for (const entry of entries) if (!this.#isOver) socket.emit('lookup', error, entry.address, entry.family, host);
    if (this.#isOver) return;
    const addresses = entries.map((entry) => entry.address).filter((address) => typeof address === 'string' && native.family(address));
    if (error || addresses.length === 0) return void socket.destroy(error || invalidAddress(entries[0]?.address));
    const odd = entries.find((entry) => ![4, 6, 'IPv4', 'IPv6', undefined].includes(entry.family));
    if (odd) return void socket.destroy(Object.assign(coded(RangeError, 'ERR_INVALID_ADDRESS_FAMILY', `Invalid address family: ${odd.family} ${host}:${port}`), { host, port }));
    this.#addresses = alternate([...new Set(addresses)]);
    if (this.#addresses.length > 1) socket.autoSelectFamilyAttemptedAddresses = [];
    this.#attempt();
  }

  #attempt() {
    if (this.#isOver) return;
    const socket = this.#socket;
    const { path, port, localAddress, localPort, attemptTimeout } = this.#plan;
    const address = this.#addresses[this.#errors.length];
    if (!path && isBlocked(socket._blockList, address)) return this.#fail(blockedError(address));
    const family = path ? 0 : native.family(address);
    const place = path ? { address } : { address, port };
    const fail = (status, syscall = 'connect', details = place) => {
      const error = systemError(status, syscall, details);
      if (!path) socket.emit('connectionAttemptFailed', address, port, family, error);
      this.#fail(error);
    };
    if (!path) socket.emit('connectionAttempt', address, port, family);
    if (this.#isOver) return;
    socket.autoSelectFamilyAttemptedAddresses?.push(`${address}:${port}`);
    const fd = native.create(family, false);
    if (fd < 0) return fail(fd);
    const local = { address: localAddress || (family === 4 ? '0.0.0.0' : '::'), port: localPort || 0 };
    if (localPort) native.setOption(fd, 'reuseAddress', 1);
    const bound = localAddress || localPort ? native.bind(fd, local.address, local.port) : 0;
    const status = bound || native.connect(fd, address, port);
    if (status < 0 && status !== -errno.EINPROGRESS) {
      descriptors.close(fd);
      return bound ? fail(bound, 'bind', local) : fail(status);
    }
    this.#attach(fd);
    if (this.#errors.length + 1 < this.#addresses.length) {
      this.#timer = require('timers').setTimeout(() => {
        socket.emit('connectionAttemptTimeout', address, port, family);
        this.#fail(systemError(-errno.ETIMEDOUT, 'connect', place));
      }, attemptTimeout);
    }
    socket._handle.awaitWritable(() => {
      this.stop();
      const outcome = native.takeError(fd);
      return outcome < 0 ? fail(outcome) : this.#onConnected();
    });
  }

  #fail(error) {
    if (this.#isOver) return;
    const socket = this.#socket;
    const errors = this.#errors;
    socket._handle?.close();
    socket._handle = null;
    errors.push(error);
    if (errors.length < this.#addresses.length) nextTick(() => this.#attempt());
    else socket.destroy(errors.length === 1 ? error : Object.assign(new AggregateError(errors, ''), { code: errors[0].code }));
  }
}

module.exports = { Dialing, blockedError, checkAttemptTimeout, checkBlockList, checkPort, defaults, invalidAddress, isBlocked };
