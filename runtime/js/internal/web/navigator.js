// The global `navigator`.
'use strict';

const process = require('process');
const { INTERNAL, checkInternal, defineInterface, showing } = require('internal/web/idl');

class Navigator {
  #languages;

  constructor(permit = undefined) {
    checkInternal(permit);
  }

  get hardwareConcurrency() {
    return require('os').availableParallelism();
  }

  get language() {
    return this.languages[0];
  }

  get languages() {
    return (this.#languages ??= Object.freeze([globalThis.Intl?.Collator?.().resolvedOptions().locale ?? 'en-US']));
  }

  /** Packages tell their host by it, so like `process.version` it names the release whose behaviour is followed. */
  get userAgent() {
    return `Node.js/${parseInt(process.versions.node, 10)}`;
  }

  get platform() {
    return `${require('os').type()} ${require('os').machine()}`;
  }
}
defineInterface(Navigator, showing('hardwareConcurrency language languages userAgent platform'));

module.exports = { Navigator, navigator: new Navigator(INTERNAL) };
