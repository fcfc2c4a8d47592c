// A block that only a jump table leads to has one predecessor, which passes it nothing.
function name(key) {
  switch (key) {
    case 0: return "zero";
    case 1: return "one";
    case 2: return "two";
    case 3: return "three";
    case 4: return "four";
    case 5: return "five";
    default: return "many";
  }
}

const all = () => [0, 1, 2, 3, 4, 5, 6, -1].map(name).join();
all();
%OptimizeFunctionOnNextCall(name);
assertSame("zero,one,two,three,four,five,many,many", all());
