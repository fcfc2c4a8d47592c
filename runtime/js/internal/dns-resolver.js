// A DNS client: it asks each server in turn over UDP, and again over TCP for an answer that did not fit.
'use strict';

const native = binding('dns');
const { addressBytes, family } = binding('net');
const { Buffer } = require('buffer');
const timers = require('timers');
const { checkInteger, checkType, invalidType, invalidValue } = require('internal/errors');
const { invalidAddress } = require('internal/net/dial');

const PORT = 53;
const HEADER_SIZE = 12;
const USUAL_TIMEOUT = 2000;
/** Each round of the servers waits twice as long as the last, up to this or to `maxTimeout`. */
const USUAL_MAX_TIMEOUT = 5000;
const LONGEST_TIMER = 2 ** 31 - 1;
const fields = (...names) => (values) => Object.fromEntries(names.map((name, index) => [name, values[index]]));
const single = (values) => values[0];
const titled = (type) => type[0] + type.slice(1).toLowerCase();
const toTlsa = ([bytes]) => ({ certUsage: bytes[0], selector: bytes[1], match: bytes[2], data: Uint8Array.from(bytes.subarray(3)).buffer });

/** Each type's number, and what becomes of a record's fields. */
const TYPES = {
  __proto__: null,
  A: [1, single], NS: [2, single], CNAME: [5, single], PTR: [12, single], AAAA: [28, single], TLSA: [52, toTlsa], ANY: [255],
  TXT: [16, (values) => values.map((bytes) => bytes.toString('latin1'))],
  SOA: [6, fields('nsname', 'hostmaster', 'serial', 'refresh', 'retry', 'expire', 'minttl')],
  MX: [15, (values) => ({ exchange: values[0], priority: values[1], type: 'MX' })],
  SRV: [33, (values) => ({ ...fields('name', 'port', 'priority', 'weight')(values), type: 'SRV' })],
  NAPTR: [35, fields('flags', 'service', 'regexp', 'replacement', 'order', 'preference', 'type')],
  CAA: [257, ([critical, tag, value]) => ({ critical, type: 'CAA', [tag]: value })],
};

/** A record as `resolveAny` gives it, or nothing. */
function toAnyRecords([number, ttl, ...values]) {
  const type = Object.keys(TYPES).find((name) => TYPES[name][0] === number);
  const value = TYPES[type]?.[1]?.(values);
  if (value === undefined) return [];
  if (type === 'A' || type === 'AAAA') return [{ address: value, ttl, type }];
  if (type === 'TXT') return [{ entries: value, type }];
  return [typeof value === 'string' ? { value, type } : { ...value, type }];
}

/** Whether `message` has the identifier and the one question of `query`. Letters may have changed their case. */
function answers(message, query) {
  const essence = (bytes) => `${bytes.toString('hex', 0, 2)}${bytes.toString('hex', 4, 6)}${bytes.toString('hex', query.length - 4, query.length)}`;
  const name = (bytes) => bytes.toString('latin1', HEADER_SIZE, query.length - 4).toLowerCase();
  return essence(message) === essence(query) && name(message) === name(query);
}

function parseReply(message, query) {
  // The parser refuses a question of a type that it does not know, such as TLSA.
  message.writeUInt16BE(TYPES.ANY[0], query.length - 4);
  return native.parseReply(message) ?? 'EBADRESP';
}

function parseServer(text) {
  checkType(text, 'server', 'string');
  const [, bracketed, plain, port = PORT] = family(text) ? [text, text] : (/^(?:\[(.*)\]|([^:]*))(?::(\d+))?$/.exec(text) ?? []);
  if (!family(bracketed ?? plain) || port > 65535) throw invalidAddress(text);
  return { host: bracketed ?? plain, port: Number(port) || PORT };
}

function systemServers() {
  const fs = require('fs');
  const lines = fs.existsSync('/etc/resolv.conf') ? fs.readFileSync('/etc/resolv.conf', 'utf8') : '';
  const hosts = Array.from(lines.matchAll(/^\s*nameserver\s+(\S+)/gm), (match) => match[1]).filter((host) => family(host));
  return (hosts.length > 0 ? hosts : ['127.0.0.1']).map((host) => parseServer(host));
}

function reversed(address) {
  if (family(address) === 4) return `${address.split('.').reverse().join('.')}.in-addr.arpa`;
  const digits = addressBytes(address).toString('hex');
  return `${[...digits].reverse().join('.')}.ip6.arpa`;
}

module.exports = class Client {
  #servers;
  #timeout;
  #maxTimeout;
  #tries;
  /** By family, the address that queries come from. */
  #localAddresses = {};
  /** A function that ends each exchange under way. */
  #exchanges = new Set();

  constructor({ timeout = -1, tries = 4, maxTimeout = 0 } = {}) {
    this.#timeout = checkInteger(timeout, 'options.timeout', -1, LONGEST_TIMER) > 0 ? timeout : USUAL_TIMEOUT;
    this.#maxTimeout = checkInteger(maxTimeout, 'options.maxTimeout', 0, LONGEST_TIMER) || Math.max(USUAL_MAX_TIMEOUT, timeout);
    this.#tries = checkInteger(tries, 'options.tries', 1, 2 ** 31 - 1);
  }

  static {
    for (const type of Object.keys(TYPES)) {
      this.prototype[`resolve${{ A: '4', AAAA: '6' }[type] ?? titled(type)}`] = function (hostname, options) {
        return this.#query(checkType(hostname, 'name', 'string'), type, options);
      };
    }
  }

  getServers() {
    const show = ({ host, port }) => (port === PORT ? host : `${family(host) === 6 ? `[${host}]` : host}:${port}`);
    return (this.#servers ??= systemServers()).map(show);
  }

  setServers(servers) {
    if (!Array.isArray(servers)) throw invalidType('servers', 'an instance of Array', servers);
    this.#servers = Array.from(servers, (server) => parseServer(server));
  }

  setLocalAddress(first, second) {
    const addresses = {};
    for (const address of second === undefined ? [first] : [first, second]) {
      const own = family(checkType(address, 'address', 'string'));
      if (own === 0 || own in addresses) throw invalidValue('address', address, 'must be one IPv4 address, one IPv6 address, or one of each');
      addresses[own] = address;
    }
    this.#localAddresses = addresses;
  }

  cancel() {
    for (const end of this.#exchanges) end('ECANCELLED');
  }

  resolve(hostname, type = 'A') {
    if (!(checkType(type, 'rrtype', 'string') in TYPES)) throw invalidValue('rrtype', type);
    return this.#query(checkType(hostname, 'name', 'string'), type);
  }

  reverse(address) {
    if (family(address)) return this.#query(reversed(address), 'PTR');
    throw Object.assign(new Error(`getHostByAddr EINVAL ${address}`), { code: 'EINVAL', syscall: 'getHostByAddr', hostname: address });
  }

  /** Gives the reply, or the code of an error. */
  #exchange({ host, port }, query, timeout, overTcp) {
    return new Promise((resolve) => {
      const localAddress = this.#localAddresses[family(host)];
      const socket = overTcp ? require('net').connect({ port, host, localAddress }) : require('dgram').createSocket(`udp${family(host)}`);
      const end = (outcome) => {
        if (!this.#exchanges.delete(end)) return;
        timer.close();
        socket[overTcp ? 'destroy' : 'close']();
        resolve(outcome);
      };
      const timer = timers.setTimeout(end, timeout, 'ETIMEOUT');
      const consider = (message) => answers(message, query) && end(parseReply(message, query));
      this.#exchanges.add(end);
      socket.on('error', () => end('ECONNREFUSED'));
      if (!overTcp) {
        socket.on('message', consider).bind({ address: localAddress, exclusive: true }, () => {
          socket.connect(port, host, (error) => (error ? end('ECONNREFUSED') : socket.send(query)));
        });
        return;
      }
      let stream = Buffer.alloc(0);
      socket.on('close', () => end('EBADRESP')).write(Buffer.concat([Buffer.of(query.length >> 8, query.length), query]));
      socket.on('data', (chunk) => {
        stream = Buffer.concat([stream, chunk]);
        if (stream.length < 2 || stream.length < 2 + stream.readUInt16BE()) return;
        consider(stream.subarray(2, 2 + stream.readUInt16BE()));
        end('EBADRESP');
      });
    });
  }

  /** Gives the first reply, whatever it says, or the code of the last error. */
  async #ask(query) {
    const servers = (this.#servers ??= systemServers());
    let outcome = 'ENOSERVER';
    for (let round = 0; round < this.#tries && servers.length > 0; round++) {
      const timeout = Math.min(this.#timeout * 2 ** round, this.#maxTimeout);
      for (const server of servers) {
        outcome = await this.#exchange(server, query, timeout, false);
        if (outcome[0] === 1) outcome = await this.#exchange(server, query, timeout, true);
        if (typeof outcome !== 'string' || outcome === 'ECANCELLED') return outcome;
      }
    }
    return outcome;
  }

  async #query(hostname, type, options) {
    const [number, convert] = TYPES[type];
    // Only the labels that need it go through IDNA, whose rules for hosts would refuse or rewrite some others.
    const name = hostname.replace(/[^.]*[^ -~][^.]*/g, (label) => binding('url').domainToAscii(label) || label).replace(/\.$/, '');
    const query = native.buildQuery(binding('crypto').random(undefined, 2).readUInt16BE(), name.toLowerCase(), number);
    const reply = query ? await this.#ask(query) : 'EBADNAME';
    const [, problem, ...all] = typeof reply === 'string' ? [0, reply] : reply;
    const records = type === 'ANY' ? all.flatMap(toAnyRecords) : all.filter((record) => record[0] === number);
    if (problem || records.length === 0) {
      const code = problem || 'ENODATA';
      const syscall = `query${titled(type)}`;
      throw Object.assign(new Error(`${syscall} ${code} ${hostname}`), { errno: undefined, code, syscall, hostname });
    }
    if (type === 'ANY') return records;
    const withTtl = options?.ttl && (type === 'A' || type === 'AAAA');
    const results = records.map(([, ttl, ...values]) => (withTtl ? { address: values[0], ttl } : convert(values)));
    return type === 'SOA' ? results[0] : results;
  }
};
