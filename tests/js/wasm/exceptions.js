// Exceptions, by the standard instructions and the legacy ones.
load("tests/js/wasm/fixtures/assembler.js");

const tag = new WebAssembly.Tag({ parameters: ["i32"] });
let thrown;
const raise = () => {
  throw thrown;
};
const imports = [{ name: "fail", function: "->" }, { name: "tag", tag: "i32" }, { name: "js", tag: "externref" }];
const make = (type, body) => run({ imports, functions: [{ name: "f", type, body }] }, { fail: raise, tag, js: WebAssembly.JSTag }).f;
function caught(f, ...args) {
  try {
    f(...args);
  } catch (error) {
    return error;
  }
  return assertUnreachable();
}

const passing = [
  make("->", "call 0"),
  make("->", "block exnref try_table void 1 3 0 call 0 end return end throw_ref"),
  make("->", "try void call 0 catch_all rethrow 0 end"),
  make("->", "try void try void call 0 delegate 1 catch_all unreachable end"),
];
for (thrown of [new Error("x"), 7, null, undefined, "text", new WebAssembly.Exception(tag, [3])]) {
  for (const f of passing) assertSame(thrown, caught(f));
}

const number = make("-> i32", "block i32 try_table void 1 0 0 0 call 0 end i32.const 0 end");
const value = make("-> externref", "try externref call 0 ref.null externref catch 1 end");
thrown = caught(make("i32 ->", "local.get 0 throw 0"), 9);
assertEquals([true, 9, 9], [thrown.is(tag), thrown.getArg(tag, 0), number()]);
assertSame(thrown, caught(value));
thrown = { any: "object" };
assertSame(thrown, value());
assertSame(thrown, caught(number));

// No handler of WebAssembly's catches a trap, even after JavaScript has thrown it again.
const swallow = make("->", "try void call 0 catch_all end");
swallow();
thrown = caught(make("->", "try void unreachable catch_all end"));
assertSame(thrown, caught(swallow));
thrown = new WebAssembly.RuntimeError("made by the program");
swallow();

// Branches out of a try, its handlers, and a block that a delegate names.
const branchy = make("i32 -> i32", `
  block i32
    try i32
      block i32
        try i32
          try i32
            local.get 0 i32.eqz if void i32.const 5 throw 0 end
            i32.const 100 local.get 0 br_table 4 0 1 2 3 4
          delegate 1
          i32.const 1 i32.add
        catch 0
          unreachable
        end
        i32.const 2 i32.add
      end
      i32.const 4 i32.add
    catch 1
      unreachable
    catch 0
      try void call 0 catch_all end
      i32.const 1 br_if 1
    end
    i32.const 8 i32.add
  end`);
assertEquals([5, 114, 112, 108, 100], [0, 1, 2, 3, 4].map(branchy));

const outer = make("->", "try void i32.const 1 throw 0 catch_all try void i32.const 2 throw 0 catch 0 drop rethrow 1 end end");
assertEquals(1, caught(outer).getArg(tag, 0));
