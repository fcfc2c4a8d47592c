// Changing whom the process runs as, and what it runs.
'use strict';

const native = binding('credentials');
const process = require('process');
const { checkArray, checkInteger, checkObject, checkType, coded, invalidType, invalidValue } = require('internal/errors');
const { meanings, systemError } = require('internal/system-errors');

function checkId(id, name) {
  if (typeof id !== 'number' && typeof id !== 'string') throw invalidType(name, 'one of type number or string', id);
  return typeof id === 'number' ? checkInteger(id, name, 0, 2 ** 32 - 1) : id;
}

/** `kind` is `User` or `Group`. */
function numberOf(kind, id, name) {
  const number = typeof checkId(id, name) === 'number' ? id : native[`find${kind}`](id);
  if (number === undefined) throw coded(Error, 'ERR_UNKNOWN_CREDENTIAL', `${kind} identifier does not exist: ${id}`);
  return number;
}

function call(name, ...args) {
  const status = native[name](...args);
  if (status < 0) throw Object.assign(systemError(status, name), { message: meanings.get(status).join(', ') });
}

for (const name of ['setuid', 'seteuid', 'setgid', 'setegid']) exports[name] = (id) => call(name, numberOf(name.endsWith('uid') ? 'User' : 'Group', id, 'id'));

exports.setgroups = (groups) => call('setgroups', Array.from(checkArray(groups, 'groups'), (id, index) => numberOf('Group', id, `groups[${index}]`)));
exports.initgroups = (user, extra) => call('initgroups', `${checkId(user, 'user')}`, numberOf('Group', extra, 'extraGroup'));

exports.execve = (file, args = [], env = process.env) => {
  const isText = (value) => typeof value === 'string' && !value.includes('\0');
  checkType(file, 'execPath', 'string');
  const bad = checkArray(args, 'args').findIndex((word) => !isText(word));
  if (bad >= 0) throw invalidValue(`args[${bad}]`, args[bad], 'must be a string without null bytes');
  const variables = Object.entries(checkObject(env, 'env')).flat();
  if (!variables.every(isText)) throw invalidValue('env', env, 'must be an object with string keys and values without null bytes');
  call('execve', require('path').resolve(file), [...args], variables);
};
