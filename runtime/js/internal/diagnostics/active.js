// The diagnostics channels that have subscribers, by name. The library publishes through this, and so need not load the rest.
'use strict';

exports.activeChannels = new Map();
