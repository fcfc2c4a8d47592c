// What the system says of itself.
'use strict';

const native = binding('system');
const fs = require('fs');
const process = require('process');
const { checkInteger, coded } = require('internal/errors');
const { meanings, signals } = require('internal/system-errors');

const TICK_MS = 10;
const PRIORITIES = { PRIORITY_LOW: 19, PRIORITY_BELOW_NORMAL: 10, PRIORITY_NORMAL: 0, PRIORITY_ABOVE_NORMAL: -7, PRIORITY_HIGH: -14, PRIORITY_HIGHEST: -20 };
const constantsOf = (group) => ({ __proto__: null, ...Object.fromEntries(native.constants(group)) });
const read = (path) => (fs.existsSync(path) ? fs.readFileSync(path, 'utf8') : '');
const numbersIn = (text) => text.trim().split(/\s+/).map(Number);
const memory = (name) => 1024 * new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(read('/proc/meminfo'))?.[1];

function cpus() {
  const [models, speeds] = ['model name', 'cpu MHz'].map((name) => [...read('/proc/cpuinfo').matchAll(new RegExp(`^${name}\\s*: (.*)`, 'gm'))]);
  return Array.from(read('/proc/stat').matchAll(/^cpu\d+ (.*)/gm), (match, index) => {
    const [user, nice, sys, idle, , irq] = numbersIn(match[1]).map((ticks) => ticks * TICK_MS);
    return { model: models[index]?.[1] ?? 'unknown', speed: Math.trunc(speeds[index]?.[1] ?? 0), times: { user, nice, sys, idle, irq } };
  });
}

function userInfo(options) {
  const rows = read('/etc/passwd').split('\n').map((line) => line.split(':'));
  const [username = process.env.USER, , , , , homedir = process.env.HOME, shell = null] = rows.find((row) => row[2] === `${process.geteuid()}`) ?? [];
  const encoding = options?.encoding;
  const shown = (text) => (text == null || !encoding ? text : require('internal/fs/operations').encoded(require('buffer').Buffer.from(text), encoding));
  return { uid: process.geteuid(), gid: process.getegid(), username: shown(username), homedir: shown(homedir), shell: shown(shell) };
}

function networkInterfaces() {
  const all = {};
  for (const [name, address, netmask, prefix] of native.interfaces()) {
    const [family, mac] = [address.includes(':') ? 'IPv6' : 'IPv4', read(`/sys/class/net/${name}/address`).trim() || '00:00:00:00:00:00'];
    (all[name] ??= []).push({ address, netmask, family, mac, internal: /^(127\.|::1$)/.test(address), cidr: `${address}/${prefix}` });
  }
  return all;
}

function priority(syscall, pid, value) {
  const result = native.priority(pid, value);
  if (Array.isArray(result)) return result[0];
  const [code, message] = meanings.get(result);
  const error = coded(Error, 'ERR_SYSTEM_ERROR', `A system error occurred: ${syscall} returned ${code} (${message})`);
  throw Object.assign(error, { name: 'SystemError', info: { errno: result, code, message, syscall }, errno: result, syscall });
}

const checkPid = (pid) => checkInteger(pid, 'pid', -(2 ** 31), 2 ** 31 - 1);

module.exports = {
  cpus, userInfo, networkInterfaces,
  devNull: '/dev/null',
  constants: { UV_UDP_REUSEADDR: 4, signals: Object.freeze(signals), errno: constantsOf('errno'), dlopen: constantsOf('dlopen'), priority: PRIORITIES },
  getPriority: (pid = 0) => priority('uv_os_getpriority', checkPid(pid)),
  setPriority(first, second) {
    const pid = checkPid(second === undefined ? 0 : first);
    priority('uv_os_setpriority', pid, checkInteger(second === undefined ? first : second, 'priority', PRIORITIES.PRIORITY_HIGHEST, PRIORITIES.PRIORITY_LOW));
  },
  arch: () => process.arch,
  platform: () => process.platform,
  endianness: () => 'LE',
  availableParallelism: () => native.parallelism(),
  homedir: () => process.env.HOME ?? userInfo().homedir,
  tmpdir: () => (process.env.TMPDIR || process.env.TMP || process.env.TEMP || '/tmp').replace(/(?<=.)\/$/, ''),
  totalmem: () => memory('MemTotal'),
  freemem: () => memory('MemAvailable'),
  loadavg: () => numbersIn(read('/proc/loadavg')).slice(0, 3),
  uptime: () => numbersIn(read('/proc/uptime'))[0],
};
['type', 'hostname', 'release', 'version', 'machine'].forEach((name, index) => (module.exports[name] = () => native.uname()[index]));
Object.defineProperty(module.exports, 'EOL', { value: '\n', enumerable: true, configurable: true });
