//! Native code against the interpreter.

#[path = "../../tests/regexp/random.rs"]
mod random;

use fastrand::Rng;
use random::{CHARS, disjunction, pick, words};
use upshift_regexp::{Error, Flags, Input, Regex, Scratch};
use upshift_regexp_native::{Compiler, MAX_PROGRAM_SIZE, Outcome, Width};

fn utf16(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

fn regex(pattern: &str, flags: &str) -> Result<Regex, Error> {
    Regex::new(&utf16(pattern), Flags::parse(&utf16(flags)).unwrap())
}

/// Checks each input from several starts, in each width that can hold it. Returns whether native code did it all.
fn check(compiler: &Compiler, pattern: &str, flags: &str, inputs: &[Vec<u16>]) -> bool {
    let regex = regex(pattern, flags).unwrap();
    let natives = [Width::Latin1, Width::Utf16].map(|width| compiler.compile(&regex, width).unwrap());
    let mut scratch = Scratch::new();
    let mut interpret = |input: Input, start| {
        let has_matched = regex.exec(input, start, flags.contains('y'), &mut scratch).unwrap();
        has_matched.then(|| scratch.captures().to_vec())
    };
    let mut is_all_native = true;
    for units in inputs {
        let bytes: Option<Vec<u8>> = units.iter().map(|&unit| unit.try_into().ok()).collect();
        for input in bytes.as_deref().map(Input::Latin1).into_iter().chain([Input::Utf16(units)]) {
            for start in [0, units.len() / 3, units.len() / 2, units.len()] {
                let actual = match natives[Width::of(input) as usize].exec(input, start) {
                    Outcome::Matched(captures) => Some(captures.iter().map(|word| word.get()).collect()),
                    Outcome::Failed => None,
                    Outcome::GaveUpAt(start) => {
                        is_all_native = false;
                        interpret(input, start)
                    }
                };
                let text = || String::from_utf16_lossy(units);
                assert_eq!(actual, interpret(input, start), "/{pattern}/{flags} on {:.80?} from {start}", text());
            }
        }
    }
    is_all_native
}

/// Some have lone surrogates, and some a stretch that is long enough for vectors.
fn random_inputs(rng: &mut Rng) -> [Vec<u16>; 10] {
    [(); 10].map(|()| {
        let alphabet = &CHARS[..rng.usize(5..=CHARS.len())];
        let mut units: Vec<u16> = (0..rng.usize(..18)).flat_map(|_| pick(rng, alphabet).encode_utf16()).collect();
        let filler = match rng.u32(..6) {
            0 => vec![rng.choice([0xD83D, 0xDE00]).unwrap()],
            1 | 2 => vec![rng.choice([b'-', b'\t', 0xFF]).unwrap().into(); rng.usize(..50)],
            _ => Vec::new(),
        };
        let at = rng.usize(..=units.len());
        units.splice(at..at, filler);
        units
    })
}

#[test]
fn random_patterns_agree() {
    let mut rng = Rng::with_seed(1);
    let compiler = Compiler::new(1 << 24).unwrap();
    let rounds = if cfg!(debug_assertions) { 100 } else { 3000 };
    let endings = [r"(a|)\1", r"(?:(b)|a*)*", r"(?:(?=(\w+))\1|(?!(a)b))+?.", r"(?<=\1(.))", r"(.)(?!\1)"];
    let mut wholly_native = 0;
    for round in 0..rounds {
        let mut pattern = if round % 10 == 0 { words(&mut rng) } else { disjunction(&mut rng, round % 2) };
        if round % 3 == 0 {
            pattern += pick(&mut rng, &endings);
        }
        let flags = pick(&mut rng, &["", "", "i", "m", "s", "u", "iu", "su", "y", "uy"]);
        if check(&compiler, &pattern, flags, &random_inputs(&mut rng)) {
            wholly_native += 1;
        }
    }
    assert!(wholly_native > rounds * 98 / 100, "{wholly_native}");
}

#[test]
fn long_literals_and_wide_classes() {
    let compiler = Compiler::new(1 << 20).unwrap();
    let inputs =
        ["xabcdefgÿÿÿÿ", "abcdefgÿÿÿ", "жabcdefgÿÿÿÿ\u{2028}\u{3000}Ωя", "ſK \u{212a}", "𐐀𐐨🂡🂢🂱 👩🏽‍🚀𠀀"].map(utf16);
    let patterns = [
        "abcdefgÿÿÿÿ",
        "(?<=bcdefgÿ)ÿ+",
        "жa",
        r"\s+\p{L}+$",
        r"\b.\B",
        "^.|.$",
        r"\P{L}{2}",
        r"(𐐀)\1",
        "[🂡🂱🃁]+",
        r"\p{RGI_Emoji}",
    ];
    for pattern in patterns {
        assert!(check(&compiler, pattern, "imv", &inputs) && check(&compiler, pattern, "v", &inputs));
    }
}

#[test]
fn a_scan_finds_a_match_at_every_place() {
    let compiler = Compiler::new(1 << 20).unwrap();
    let placed = |length: usize| {
        (0..=length).map(move |at| utf16(&format!("{}\nQ7%{}", ";".repeat(at), ";".repeat(length - at))))
    };
    let inputs: Vec<_> = (0..42).flat_map(placed).collect();
    for pattern in
        ["Q", "Q7%", r"\d", r"^\w", r"\bq", "[!#%')+-]", "[^%]*", ".*?%", "(?<=Q)7", "%;{7}", ";$", "[<:%@Z_]"]
    {
        assert!(check(&compiler, pattern, "im", &inputs));
    }
}

#[test]
fn the_stack_grows() {
    let compiler = Compiler::new(1 << 20).unwrap();
    assert!(check(&compiler, "(?:(a)|ab)*c", "", &[utf16(&("b".repeat(10) + &"a".repeat(600_000) + "c"))]));
}

#[test]
fn the_interpreter_takes_over() {
    let compiler = Compiler::new(1 << 20).unwrap();
    for (pattern, input) in
        [("(a?){4000000000}", ""), ("(a+)+b", "ccaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa")]
    {
        let native = compiler.compile(&regex(pattern, "").unwrap(), Width::Latin1).unwrap();
        let outcome = native.exec(Input::Latin1(input.as_bytes()), 0);
        assert!(matches!(outcome, Outcome::GaveUpAt(start) if start == input.find('a').unwrap_or(0)));
    }
    assert!(compiler.compile(&regex(&r"\d".repeat(MAX_PROGRAM_SIZE), "").unwrap(), Width::Latin1).is_none());
}
