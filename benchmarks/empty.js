// What it costs to start an engine and to end it.
