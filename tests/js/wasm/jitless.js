// flags: --jitless
assertFalse("WebAssembly" in globalThis);
