assertSame(-1.2345, JSON.parse("-1234.500e-003"));
assertSame(0.5, JSON.parse("0.5"));
assertEquals({ a: [1e3, true, null], b: "\n" }, JSON.parse(' { "a" : [ 1E+3 , true , null ] , "b" : "\\n" } '));
for (const text of ["01", "1.", "1e", "-", "[1,]", '{"a" 1}']) assertThrows(() => JSON.parse(text), SyntaxError);
