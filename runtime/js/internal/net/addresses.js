// `net.SocketAddress` and `net.BlockList`.
'use strict';

const native = binding('net');
const { checkInteger, checkType, coded, defineMissing, invalidType, invalidValue } = require('internal/errors');
const { checkPort } = require('internal/net/dial');

const FAMILIES = { __proto__: null, ipv4: 4, ipv6: 6 };
const WIDTHS = { ipv4: 32, ipv6: 128 };
const RULE = /^(Address|Range|Subnet): (IPv[46]) ([^-/]+)(?:[-/](.+))?$/;

class SocketAddress {
  #fields;

  constructor(options = {}) {
    const { family: given = 'ipv4', port = 0, flowlabel = 0 } = checkType(options, 'options', 'object');
    const family = typeof given === 'string' ? given.toLowerCase() : given;
    if (!(family in FAMILIES)) throw invalidValue('options.family', given);
    const { address = family === 'ipv4' ? '127.0.0.1' : '::' } = options;
    if (native.family(checkType(address, 'options.address', 'string')) !== FAMILIES[family]) {
      throw coded(Error, 'ERR_INVALID_ADDRESS', 'Invalid socket address');
    }
    checkInteger(flowlabel, 'options.flowlabel', 0, 2 ** 32 - 1);
    this.#fields = { address: native.canonical(address), port: checkPort(port, 'options.port'), family, flowlabel: family === 'ipv6' ? flowlabel : 0 };
  }

  static {
    for (const name of ['address', 'port', 'family', 'flowlabel']) {
      Object.defineProperty(this.prototype, name, { configurable: true, get() { return this.#fields[name]; } });
    }
  }

  static isSocketAddress(value) {
    return Object(value) === value && #fields in value;
  }

  static parse(text) {
    const url = require('url').URL.parse(`other://${checkType(text, 'input', 'string')}`);
    const address = url?.hostname.replace(/^\[(.*)\]$/, '$1');
    const family = native.family(address);
    return family ? new SocketAddress({ address, family: `ipv${family}`, port: Number(url.port) }) : undefined;
  }

  toJSON() {
    return { ...this.#fields };
  }
}

/** An IPv4 address is the number of the IPv6 address that it maps to, so that a rule binds both spellings. */
const toNumber = (address) => BigInt(`0x${native.addressBytes(address).toString('hex')}`);
const label = ({ family, address }) => `IPv${FAMILIES[family]} ${address}`;

function toAddress(address, name, family = 'ipv4') {
  if (SocketAddress.isSocketAddress(address)) return address;
  return new SocketAddress({ address: checkType(address, name, 'string'), family: checkType(family, 'family', 'string') });
}

class BlockList {
  /** Each is a `text` and the `first` and `last` numbers that it blocks. The newest comes first. */
  #rules = [];

  static isBlockList(value) {
    return Object(value) === value && #rules in value;
  }

  #add(text, first, last) {
    this.#rules.unshift({ text, first, last });
  }

  addAddress(given, family) {
    const address = toAddress(given, 'address', family);
    const number = toNumber(address.address);
    this.#add(`Address: ${label(address)}`, number, number);
  }

  addRange(givenStart, givenEnd, family) {
    const start = toAddress(givenStart, 'start', family);
    const end = toAddress(givenEnd, 'end', family);
    if (toNumber(start.address) > toNumber(end.address)) throw invalidValue('start', start, 'must come before end');
    this.#add(`Range: ${label(start)}-${end.address}`, toNumber(start.address), toNumber(end.address));
  }

  addSubnet(given, prefix, family) {
    const network = toAddress(given, 'network', family);
    const width = WIDTHS[network.family];
    const hosts = (1n << BigInt(width - checkInteger(prefix, 'prefix', 0, width))) - 1n;
    const number = toNumber(network.address);
    this.#add(`Subnet: ${label(network)}/${prefix}`, number & ~hosts, number | hosts);
  }

  check(given, family = 'ipv4') {
    const isText = !SocketAddress.isSocketAddress(given);
    if (isText && native.family(checkType(given, 'address', 'string')) !== FAMILIES[checkType(family, 'family', 'string').toLowerCase()]) return false;
    const number = toNumber(isText ? given : given.address);
    return this.#rules.some(({ first, last }) => first <= number && number <= last);
  }

  clear() {
    this.#rules = [];
  }

  get rules() {
    return this.#rules.map((rule) => rule.text);
  }

  get size() {
    return this.#rules.length;
  }

  toJSON() {
    return this.rules;
  }

  fromJSON(data) {
    const rules = typeof data === 'string' ? JSON.parse(data) : data;
    if (!Array.isArray(rules) || rules.some((rule) => typeof rule !== 'string')) throw invalidType('data', 'of type string or string[]', data);
    for (const rule of rules) {
      const [, kind, family, first, second] = RULE.exec(rule) ?? [];
      if (kind === 'Address') this.addAddress(first, family);
      else if (kind === 'Range') this.addRange(first, second, family);
      else if (kind === 'Subnet') this.addSubnet(first, Number(second), family);
      else throw invalidValue('data', rule, 'is no rule');
    }
  }
}
defineMissing(BlockList.prototype, 'net.BlockList', 'addAddresses addCIDR addCIDRs removeAddress removeRange removeSubnet removeCIDR');

module.exports = { BlockList, SocketAddress };
