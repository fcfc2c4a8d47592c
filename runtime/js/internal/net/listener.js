// The descriptor under a server or a UDP socket: how it is bound, and how connections are taken from it.
'use strict';

const descriptors = binding('descriptors');
const native = binding('net');
const { Handle } = require('internal/handle');
const { AGAIN, errno, systemError } = require('internal/system-errors');

const BACKLOG = 4096;
/** A storm of connections must not starve those that are open. */
const ACCEPTS_PER_TURN = 64;
const RETRY_MS = 10;

/** A descriptor that is given up, when there are no others, to take a connection and close it. */
let spare = -1;

/** Gives `fd` if `status` is no error. Otherwise it closes it, and gives the error. */
function keepUnless(status, fd) {
  if (status < 0) descriptors.close(fd);
  return status < 0 ? status : fd;
}

/** A new descriptor on an address, or on a path if there is no port, or else a negative `errno`. */
function bind(address, port, isDatagram, { reuseAddress, reusePort, ipv6Only }) {
  const family = port === undefined ? 0 : native.family(address);
  const fd = native.create(family, isDatagram);
  if (fd < 0) return fd;
  const wishes = family === 0 ? {} : { reuseAddress, reusePort, ipv6Only: family === 6 && ipv6Only };
  let status = family === 6 ? native.setOption(fd, 'ipv6Only', 0) : 0;
  for (const name of Object.keys(wishes)) if (wishes[name]) status ||= native.setOption(fd, name, 1);
  return keepUnless(status || native.bind(fd, address, port), fd);
}

/** A copy of one of the program's descriptors, which must be a socket of the right type. */
function adopt(foreign, isDatagram) {
  const fd = descriptors.reopen(foreign);
  return fd < 0 ? fd : keepUnless(native.getOption(fd, 'isDatagram') === Number(isDatagram) ? 0 : -errno.EINVAL, fd);
}

function openDatagram({ host, port, fd, ...wishes }) {
  const own = fd === undefined ? bind(host, port, true, wishes) : adopt(fd, true);
  if (own < 0) throw fd === undefined ? systemError(own, 'bind', { address: host, port }) : systemError(own, 'open');
  return own;
}

/** Listens on an `fd`, on a `path`, or on a `port` of a numeric `host`. It throws if it cannot. */
function openListening({ path, host, port, backlog, ipv6Only, reusePort, fd, readableAll, writableAll }) {
  const wishes = { reuseAddress: true, ipv6Only, reusePort };
  let address = path ?? host ?? '::';
  let own = fd === undefined ? bind(address, port, false, wishes) : adopt(fd, false);
  const lacksIpv6 = own === -errno.EAFNOSUPPORT || own === -errno.EADDRNOTAVAIL;
  if (!path && !host && lacksIpv6) own = bind((address = '0.0.0.0'), port, false, wishes);
  if (own >= 0) own = keepUnless(native.listen(own, backlog || BACKLOG), own);
  if (own < 0) throw systemError(own, 'listen', { address, port: port ?? -1 });
  if (isFile(path) && (readableAll || writableAll)) {
    const fs = require('fs');
    fs.chmodSync(path, fs.statSync(path).mode | (readableAll ? 0o444 : 0) | (writableAll ? 0o222 : 0));
  }
  return own;
}

/** A path that starts with a zero is an abstract name. */
const isFile = (path) => Boolean(path) && path[0] !== '\0';

function removeSocketFile(path) {
  if (isFile(path)) require('fs').rmSync(path, { force: true });
}

/** Owns a listening descriptor, and the file at `path` if it has one. It gives each connection's descriptor to `accept`. */
class Listener {
  #handle;
  #accept;
  #path;

  constructor(fd, path, accept) {
    if (spare < 0) spare = native.create(0, true);
    this.#accept = accept;
    this.#path = path;
    this.address = path ?? native.localAddress(fd);
    this.#handle = new Handle(fd, () => this.#acceptSome());
    this.#handle.setReading(true);
  }

  get fd() {
    return this.#handle.fd;
  }

  #acceptSome() {
    const handle = this.#handle;
    for (let count = 0; count < ACCEPTS_PER_TURN && handle.fd >= 0; count++) {
      const fd = native.accept(handle.fd);
      if (fd >= 0) {
        this.#accept(fd);
      } else if (fd === AGAIN) {
        return handle.drained();
      } else if (fd !== -errno.ECONNABORTED) {
        descriptors.close(spare);
        const refused = native.accept(handle.fd);
        descriptors.close(refused);
        spare = native.create(0, true);
        if (refused >= 0) continue;
        if (refused !== AGAIN) require('timers').setTimeout(() => handle.retry(), RETRY_MS).unref();
        return handle.drained();
      }
    }
    return undefined;
  }

  setReferenced(isReferenced) {
    this.#handle.setReferenced(isReferenced);
  }

  close() {
    // As in libuv, closing takes a turn of the loop, after which `beforeExit` comes again.
    this.#handle.close(() => {});
    removeSocketFile(this.#path);
  }
}

module.exports = { Listener, openDatagram, openListening, removeSocketFile };
