function reload(a) { var b = a + 1; return b * b; }
function moves(f, a, b) { return f(a, b, a); }
function releases(o) { o = null; }
function liveAcrossBackEdge(f) { for (var key in f) f(key, 1, 2); }
