// What the process uses: time, memory, and the things that keep its loop alive.
'use strict';

const system = binding('process');
const { checkObject, checkType, coded } = require('internal/errors');

const FIELDS = `userCPUTime systemCPUTime maxRSS sharedMemorySize unsharedDataSize unsharedStackSize minorPageFault majorPageFault swappedOut
  fsRead fsWrite ipcSent ipcReceived signalsCount voluntaryContextSwitches involuntaryContextSwitches`.split(/\s+/);

exports.resourceUsage = () => {
  const values = system.resourceUsage(false);
  const usage = {};
  for (let index = 0; index < FIELDS.length; index++) usage[FIELDS[index]] = values[index];
  return usage;
};

function checkTimes(times) {
  checkObject(times, 'prevValue');
  for (const name of ['user', 'system']) {
    const time = checkType(times[name], `prevValue.${name}`, 'number');
    if (!(time >= 0 && time <= Number.MAX_SAFE_INTEGER)) throw coded(RangeError, 'ERR_INVALID_ARG_VALUE', `The property 'prevValue.${name}' is invalid. Received ${time}`);
  }
}

function timesSince(since, ofThread) {
  if (since) checkTimes(since);
  const times = system.resourceUsage(ofThread);
  return { user: times[0] - (since ? since.user : 0), system: times[1] - (since ? since.system : 0) };
}

exports.cpuUsage = (since) => timesSince(since, false);
exports.threadCpuUsage = (since) => timesSince(since, true);

/** A number of the process's control group, of version 2. `NaN` if there is none, or no limit. */
function ofGroup(name) {
  const script = binding('script');
  const file = `/sys/fs/cgroup${/^0::(.*)/m.exec(script.readSource('/proc/self/cgroup'))?.[1]}/${name}`;
  return script.entryKind(file) ? Number(script.readSource(file)) : NaN;
}

exports.constrainedMemory = () => ofGroup('memory.max') || 0;
exports.availableMemory = () => Math.max(0, Math.min(require('os').freemem(), ofGroup('memory.max') - ofGroup('memory.current') || Infinity));

function nameOfDescriptor(fd) {
  const net = binding('net');
  if (net.getOption(fd, 'isDatagram') === 1) return 'UDPWrap';
  if (typeof net.localAddress(fd)?.port !== 'number') return 'PipeWrap';
  return net.remoteAddress(fd)?.port ? 'TCPSocketWrap' : 'TCPServerWrap';
}

/** What Node would call by the kind of work that is under way, such as `FSReqCallback`, is a `Request`. */
exports.getActiveResourcesInfo = () => {
  const owners = [...binding('loop').activeOwners(), ...require('timers')._firing];
  return owners.map((owner) => (owner?.fd >= 0 ? nameOfDescriptor(owner.fd) : (owner?.constructor.name ?? 'Request')));
};
