// Errors from the negative `errno` that a binding gives, and the system's constants.
'use strict';

const system = binding('system');

/** By negative number: the name, and libuv's words. */
const meanings = new Map(system.errors().map(([number, name, meaning]) => [-number, [name, meaning]]));
const errno = Object.fromEntries([...meanings].map(([number, [name]]) => [name, -number]));
const signals = Object.assign({ __proto__: null }, Object.fromEntries(system.constants('signals')));

const nameOf = (number) => meanings.get(number)?.[0] ?? `Unknown system error ${number}`;

/** `details` may have an `address` and a `port`. */
function systemError(number, syscall, details = {}) {
  const { address, port } = details;
  const meaning = syscall === 'listen' ? `: ${meanings.get(number)?.[1]}` : '';
  const place = address === undefined ? '' : ` ${address}${port > 0 ? `:${port}` : ''}`;
  const error = new Error(`${syscall} ${nameOf(number)}${meaning}${place}`);
  return Object.assign(error, { errno: number, code: nameOf(number), syscall }, details);
}

function signalNumber(signal) {
  const number = Number.isInteger(signal) && signal === (signal | 0) ? signal : signals[`${signal}`.toUpperCase()];
  if (number === undefined) throw require('internal/errors').coded(TypeError, 'ERR_UNKNOWN_SIGNAL', `Unknown signal: ${signal}`);
  return number;
}

const signalName = (number) => Object.keys(signals).find((name) => signals[name] === number) ?? null;

module.exports = { AGAIN: -errno.EAGAIN, errno, meanings, nameOf, signalName, signalNumber, signals, systemError };
