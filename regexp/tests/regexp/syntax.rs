use upshift_regexp::{Error, Flags, GroupName, validate};

use crate::{compile, utf16};

#[test]
fn early_errors() {
    for (pattern, flags, reason) in [
        ("(", "", "Unterminated group"),
        (")", "", "Unmatched ')'"),
        ("[a", "", "Unterminated character class"),
        ("^*", "", "Nothing to repeat"),
        ("{1}", "", "Nothing to repeat"),
        ("a{2,1}", "", "numbers out of order in {} quantifier"),
        ("a{", "u", "Incomplete quantifier"),
        ("]", "u", "Lone quantifier brackets"),
        ("(?<=a)*", "", "Invalid quantifier"),
        ("\\", "", "\\ at end of pattern"),
        ("(?x)", "", "Invalid group"),
        ("(?i-i:)", "", "Repeated flag in flag group"),
        ("(?-:)", "", "Invalid flag group"),
        ("(?<1>)", "", "Invalid capture group name"),
        ("(?:(?<a>)|b)(?<a>)", "", "Duplicate capture group name"),
        (r"\k(?<a>)", "", "Invalid named reference"),
        (r"\k<a>", "u", "Invalid named capture referenced"),
        (r"\1", "u", "Invalid escape"),
        (r"\01", "u", "Invalid decimal escape"),
        (r"\u{110000}", "u", "Invalid Unicode escape"),
        ("[b-a]", "", "Range out of order in character class"),
        (r"[\d-a]", "u", "Invalid character class"),
        (r"\p{letter}", "u", "Invalid property name"),
        (r"\p{sc=Hans}", "u", "Invalid property name"),
        (r"\p{RGI_Emoji}", "u", "Invalid property name"),
        ("[(]", "v", "Invalid character in character class"),
        ("[a&&b--c]", "v", "Invalid set operation in character class"),
        (r"[^\p{Basic_Emoji}]", "v", "Negated character class may contain strings"),
    ] {
        assert_eq!(compile(pattern, flags).err(), Some(Error::Syntax(reason)), "/{pattern}/{flags}");
        let message = format!("Invalid regular expression: /{pattern}/{flags}: {reason}");
        assert_eq!(validate(&utf16(pattern), &utf16(flags)), Err(message));
    }
}

#[test]
fn flags() {
    assert_eq!(Flags::parse(&utf16("yusmigd")).unwrap().to_string(), "dgimsuy");
    for text in ["gg", "uv", "x", "G"] {
        assert_eq!(validate(&[], &utf16(text)), Err("Invalid regular expression flags".into()));
    }
}

#[test]
fn group_names() {
    let regex = compile(r"(?<b>)()|(?<\u{1d44e}>)(?<b>)", "").unwrap();
    let name = |name, captures: &[usize]| GroupName { name: utf16(name), captures: captures.into() };
    assert_eq!(regex.capture_count(), 5);
    assert_eq!(regex.group_names(), [name("b", &[1, 4]), name("𝑎", &[3])]);
}
