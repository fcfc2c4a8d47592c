// Named channels, on which the program and the library say what they are doing.
'use strict';

const { activeChannels } = require('internal/diagnostics/active');
const { Channel, channel } = require('internal/diagnostics/channel');
const { BoundedChannel, TracingChannel } = require('internal/diagnostics/tracing');

module.exports = {
  BoundedChannel, Channel, channel,
  boundedChannel: (source) => new BoundedChannel(source),
  tracingChannel: (source) => new TracingChannel(source),
  hasSubscribers: (name) => activeChannels.has(name),
  subscribe: (name, subscriber) => channel(name).subscribe(subscriber),
  unsubscribe: (name, subscriber) => channel(name).unsubscribe(subscriber),
};
