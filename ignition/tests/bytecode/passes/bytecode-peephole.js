function jumpOverJump(f) { while (true) if (f()) break; }
function jumpToJump(a, b, f) { if (a) { if (b) f(1); else f(2); } else f(3); f(4); }
function jumpToReturn(a, b, c) { return a ? b : c; }
function repeatedTest(a, b, c) { return (a && b) && c; }
