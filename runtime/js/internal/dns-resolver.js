// A DNS client: it asks each server in turn over UDP, and again over TCP for an answer that did not fit.
'use strict';

const formats = binding('formats');
const { family } = binding('net');
const { Buffer } = require('buffer');
const timers = require('timers');
const { checkType, coded, invalidValue } = require('internal/errors');

const PORT = 53;
const fields = (...names) => (values) => Object.fromEntries(names.map((name, index) => [name, values[index]]));
const single = (values) => values[0];
const titled = (type) => type[0] + type.slice(1).toLowerCase();

/** Each type's number, and what becomes of a record's fields. */
const TYPES = {
  __proto__: null,
  A: [1, single], NS: [2, single], CNAME: [5, single], PTR: [12, single], AAAA: [28, single], TXT: [16, (values) => values],
  SOA: [6, fields('nsname', 'hostmaster', 'serial', 'refresh', 'retry', 'expire', 'minttl')],
  MX: [15, fields('exchange', 'priority')],
  SRV: [33, fields('name', 'port', 'priority', 'weight')],
};

function parseServer(text) {
  const [, bracketed, plain, port = PORT] = family(text) ? [text, text] : (/^(?:\[(.*)\]|([^:]*))(?::(\d+))?$/.exec(text) ?? []);
  if (!family(bracketed ?? plain)) throw coded(TypeError, 'ERR_INVALID_IP_ADDRESS', `Invalid IP address: ${text}`);
  return { host: bracketed ?? plain, port: Number(port) };
}

function systemServers() {
  const fs = require('fs');
  const lines = fs.existsSync('/etc/resolv.conf') ? fs.readFileSync('/etc/resolv.conf', 'utf8') : '';
  const hosts = Array.from(lines.matchAll(/^\s*nameserver\s+(\S+)/gm), (match) => match[1]).filter((host) => family(host));
  return (hosts.length > 0 ? hosts : ['127.0.0.1']).map(parseServer);
}

function reversed(address) {
  if (family(address) === 4) return `${address.split('.').reverse().join('.')}.in-addr.arpa`;
  const { hostname } = new (require('internal/url').URL)(`http://[${address}]`);
  const [head, tail = []] = hostname.slice(1, -1).split('::').map((part) => part.split(':').filter(Boolean));
  const groups = [...head, ...Array.from({ length: 8 - head.length - tail.length }, () => '0'), ...tail];
  return `${[...groups.map((group) => group.padStart(4, '0')).join('')].reverse().join('.')}.ip6.arpa`;
}

module.exports = class Client {
  #servers;
  #timeout;
  #tries;
  /** A function that ends each exchange under way. */
  #exchanges = new Set();

  constructor({ timeout = -1, tries = 4 } = {}) {
    [this.#timeout, this.#tries] = [timeout < 0 ? 2000 : timeout, tries];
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
    this.#servers = servers.map(parseServer);
  }

  cancel() {
    for (const end of this.#exchanges) end('ECANCELLED');
  }

  resolve(hostname, type = 'A') {
    if (!(type in TYPES)) throw invalidValue('rrtype', type);
    return this.#query(checkType(hostname, 'name', 'string'), type);
  }

  reverse(address) {
    if (family(address)) return this.#query(reversed(address), 'PTR');
    throw Object.assign(new Error(`getHostByAddr EINVAL ${address}`), { code: 'EINVAL', syscall: 'getHostByAddr', hostname: address });
  }

  /** Gives the reply, or the code of an error. */
  #exchange({ host, port }, query, name, overTcp) {
    return new Promise((resolve) => {
      const socket = overTcp ? require('net').connect(port, host) : require('dgram').createSocket(`udp${family(host)}`);
      const end = (outcome) => {
        if (!this.#exchanges.delete(end)) return;
        timer.close();
        socket[overTcp ? 'destroy' : 'close']();
        resolve(outcome);
      };
      const timer = timers.setTimeout(end, this.#timeout, 'ETIMEOUT');
      const consider = (message) => {
        const reply = formats.parseReply(message);
        if (reply?.[0] === query.readUInt16BE() && (reply[3] ?? name).toLowerCase() === name.toLowerCase()) end(reply);
      };
      this.#exchanges.add(end);
      socket.on('error', () => end('ECONNREFUSED'));
      if (!overTcp) return socket.on('message', consider).connect(port, host, (error) => (error ? end('ECONNREFUSED') : socket.send(query)));
      let stream = Buffer.alloc(0);
      socket.on('close', () => end('EBADRESP')).write(Buffer.concat([Buffer.of(query.length >> 8, query.length), query]));
      return socket.on('data', (chunk) => {
        stream = Buffer.concat([stream, chunk]);
        if (stream.length >= 2 && stream.length >= 2 + stream.readUInt16BE()) consider(stream.subarray(2));
      });
    });
  }

  async #query(hostname, type, options) {
    const [[number, convert], name] = [TYPES[type], formats.domainToAscii(hostname).replace(/\.$/, '')];
    const query = name && formats.buildQuery(binding('crypto').random(undefined, 2).readUInt16BE(), name, number);
    let reply = query ? 'ECONNREFUSED' : 'EBADNAME';
    const servers = query ? (this.#servers ??= systemServers()) : [];
    for (let attempt = 0; attempt < servers.length * this.#tries && typeof reply === 'string' && reply !== 'ECANCELLED'; attempt++) {
      reply = await this.#exchange(servers[attempt % servers.length], query, name, false);
      if (reply[1] === 1) reply = await this.#exchange(servers[attempt % servers.length], query, name, true);
    }
    const records = typeof reply === 'string' ? [] : reply.slice(4).filter((record) => record[0] === number);
    if (records.length === 0) {
      const [code, syscall] = [typeof reply === 'string' ? reply : reply[2] || 'ENODATA', `query${titled(type)}`];
      throw Object.assign(new Error(`${syscall} ${code} ${hostname}`), { errno: undefined, code, syscall, hostname });
    }
    const results = records.map(([, ttl, ...values]) => (options?.ttl ? { address: values[0], ttl } : convert(values)));
    return type === 'SOA' ? results[0] : results;
  }
};
