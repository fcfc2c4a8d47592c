use crate::{compile, exec, utf16};

/// Each row is a pattern, its flags, an input, and the result: `index:capture,capture…` with `-` for an unset
/// capture, or nothing for no match.
fn check(rows: &[(&str, &str, &str, &str)]) {
    for &(pattern, flags, input, expected) in rows {
        let units = utf16(input);
        let result = exec(&compile(pattern, flags).unwrap(), &units, 0).map(|captures| {
            let texts = captures
                .iter()
                .cloned()
                .map(|range| range.map_or("-".into(), |range| String::from_utf16_lossy(&units[range])));
            format!("{}:{}", captures[0].as_ref().unwrap().start, texts.collect::<Vec<_>>().join(","))
        });
        assert_eq!(result.unwrap_or_default(), expected, "/{pattern}/{flags} on {input:?}");
    }
}

#[test]
fn repetition() {
    check(&[
        ("x[a-z]{2,4}", "", "xabcdef", "0:xabcd"),
        ("x[a-z]{2,4}?", "", "xabcdef", "0:xab"),
        ("(.*)b(.+?)c", "", "abxbycc", "0:abxbyc,abx,y"),
        ("(?:(a)|(b))+", "", "ab", "0:ab,-,b"),
        ("(a*)*", "", "b", "0:,-"),
        ("(a*)+", "", "b", "0:,"),
        ("(|a)?", "", "a", "0:a,a"),
        ("(a?){3}b", "", "ab", "0:ab,"),
        ("(?:ab){2,3}?c", "", "ababababc", "2:abababc"),
        ("(?:){99999999999}a", "", "a", "0:a"),
        ("a{99999999999}", "", "aaa", ""),
    ]);
}

#[test]
fn lookaround_and_backreferences() {
    check(&[
        (r"(?=(a+))a*b\1", "", "caaabac", "3:aba,a"),
        (r"(?!(a)b)a(.)", "", "abac", "2:ac,-,c"),
        (r"(?:(?=(a))ab|ac)", "", "ac", "0:ac,-"),
        (r"(?<=(\d+)(\d+))$", "", "2468", "4:,2,468"),
        (r"(?<=\1(a))b", "", "abaab", "4:b,a"),
        (r"(?<!\$)\b\d+", "", "$10 20", "4:20"),
        (r"\1(a\1)", "", "aa", "0:a,a"),
        (r"(\w+)-\1", "", "abc-bc", "1:bc-bc,bc"),
        (r"(?:(?<x>a)|(?<x>b))\k<x>", "", "abb", "1:bb,-,b"),
    ]);
}

#[test]
fn case_and_modifiers() {
    check(&[
        ("k", "i", "\u{212A}", ""),
        ("k", "iu", "\u{212A}", "0:\u{212A}"),
        ("ß", "i", "ẞ", ""),
        ("ß", "iu", "ẞ", "0:ẞ"),
        ("Μ", "i", "µ", "0:µ"),
        (r"\W", "iu", "ſS", ""),
        (r"\b", "iu", "-ſ", "1:"),
        (r"(𐐀)\1", "iu", "𐐀𐐨", "0:𐐀𐐨,𐐀"),
        (r"\P{Ll}", "iu", "a", "0:a"),
        (r"\P{Ll}", "iv", "a", ""),
        ("(?i:a)b|c", "", "AB C Ab", "5:Ab"),
        ("a(?-i:b)c", "i", "ABC AbC", "4:AbC"),
        ("(?m:^)a(?s:.).", "", "b\na\nc", "2:a\nc"),
    ]);
}

#[test]
fn unicode_and_sets() {
    check(&[
        ("^.$", "", "😀", ""),
        ("^.{2}$", "u", "😀😀", "0:😀😀"),
        (r"\ud83d\ude00+", "u", "😀😀", "0:😀😀"),
        (r"\ude00", "u", "😀", ""),
        (r"(.+)(.)(?<=^..)", "u", "😀😁", "0:😀😁,😀,😁"),
        (r"\p{Script=Greek}+\p{Nd}", "u", "aβγ٣", "1:βγ٣"),
        (r"[\p{L}--[a-z]]+", "v", "abÉC", "2:ÉC"),
        (r"[\w&&[^\d]&&\p{AHex}]+", "v", "1abz", "1:ab"),
        (r"[\q{ab|abc|}a]", "v", "abc", "0:abc"),
        (r"[\q{ab|cd}--\q{AB}]", "iv", "abCD", "2:CD"),
        (r"\p{RGI_Emoji}", "v", "a👩🏽‍🚀", "1:👩🏽‍🚀"),
        (r"\p{RGI_Emoji_Flag_Sequence}", "v", "🇿🇿🇸🇪", "4:🇸🇪"),
    ]);
}

#[test]
fn annex_b() {
    check(&[
        (r"a{,2}]}", "", "a{,2}]}", "0:a{,2}]}"),
        (r"\101\8\400", "", "A8 0", "0:A8 0"),
        (r"\c[\c1]\k\xg\u{2}", "", "\\c\x11kxguu", "0:\\c\x11kxguu"),
        (r"[\d-x]+", "", "a1-x", "1:1-x"),
        (r"(?=(a))*a", "", "a", "0:a,-"),
    ]);
}

#[test]
fn start_positions() {
    check(&[
        ("(?:^|;)id=(.)", "", "id=1", "0:id=1,1"),
        ("(?:^|;)id=(.)", "", "the first cookie has no id=0;id=2", "28:;id=2,2"),
        (r"^\s+|\s+$", "", "a long line with a tail ", "23: "),
        (r"\w+@", "", "one two three@", "8:three@"),
        (r"\.js$", "", "a.js.js", "4:.js"),
        ("b", "y", "ab", ""),
        ("[QZ]x", "", "QQQQQQQQQQQQQQQQQQQQQQZx", "22:Zx"),
    ]);
    let pair = utf16("😀");
    assert_eq!(exec(&compile(".", "uy").unwrap(), &pair, 1), Some(vec![Some(0..2)]));
    assert_eq!(exec(&compile("", "").unwrap(), &pair, 3), None);
    assert_eq!(exec(&compile(r"^(\ud83d).\1", "u").unwrap(), &[0xD83D, 0x61, 0xD83D, 0xDE00], 0), None);
}
