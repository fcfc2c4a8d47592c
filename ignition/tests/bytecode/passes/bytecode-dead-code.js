function afterReturn(f) { return 1; f(); }
function constantCondition(f) { if (false) f(1); do f(2); while (0); }
function nothingThrows(f) { var x; try { x = 1; } catch { f(); } return x; }
